package signing

import (
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// IndexFiles are index.json and its signature, byte for byte, as they are
// stored and sent. Nothing in them is believed until VerifyIndex accepts them.
type IndexFiles struct {
	Body      []byte `json:"index"`
	Signature []byte `json:"signature"`
}

// An Index is a collection's index with the bytes that were signed. It may be
// shared, and must not be changed.
type Index struct {
	*release.Index
	IndexFiles
}

// VerifyIndex reads an index whose newest key signed it. Unless trusted is
// empty, that key must be trusted, or follow from it by endorsements.
func VerifyIndex(collection, trusted string, body, signature []byte) (*Index, error) {
	x, err := release.ParseIndex(body)
	if err != nil {
		return nil, err
	}
	if len(x.Keys) == 0 {
		return nil, fault.Mismatch.Errorf("%s lists no key", release.IndexFile)
	}
	if err := Verify([]string{x.Key()}, IndexClaim(collection), body, signature); err != nil {
		return nil, fault.Mismatch.Errorf("%s: %w", release.IndexFile, err)
	}
	if trusted != "" && !Follows(x, trusted) {
		return nil, fault.Mismatch.Errorf("the signing key has changed from %s to %s, and the old key did not endorse the new one; "+
			"if the maintainers confirm the new key, pass it with --key", trusted, x.Key())
	}
	return &Index{x, IndexFiles{body, signature}}, nil
}

// Follows reports whether an index's key is the trusted one, or follows from it by endorsements.
func Follows(x *release.Index, trusted string) bool {
	return slices.Contains(Successors(x.Keys, trusted), x.Key())
}
