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
	x, err := verifySelfSigned(release.IndexFile, IndexClaim(collection), IndexFiles{body, signature})
	if err != nil {
		return nil, err
	}
	if trusted != "" && !Follows(x, trusted) {
		return nil, fault.Mismatch.Errorf("the signing key has changed from %s to %s, and the old key did not endorse the new one; "+
			"if the maintainers confirm the new key, pass it with --key", trusted, x.Key())
	}
	return &Index{x, IndexFiles{body, signature}}, nil
}

// VerifyCandidates reads an index that also lists candidates, and whose newest key signed it. The caller decides whether to trust that key.
func VerifyCandidates(collection string, files IndexFiles) (*release.Index, error) {
	return verifySelfSigned(release.CandidatesFile, CandidatesClaim(collection), files)
}

func verifySelfSigned(name string, claim Claim, files IndexFiles) (*release.Index, error) {
	x, err := release.ParseIndex(files.Body)
	if err != nil {
		return nil, err
	}
	if len(x.Keys) == 0 {
		return nil, fault.Mismatch.Errorf("%s lists no key", name)
	}
	if err := Verify([]string{x.Key()}, claim, files.Body, files.Signature); err != nil {
		return nil, fault.Mismatch.Errorf("%s: %w", name, err)
	}
	return x, nil
}

// Follows reports whether an index's key is the trusted one, or follows from it by endorsements.
func Follows(x *release.Index, trusted string) bool {
	return slices.Contains(Successors(x.Keys, trusted), x.Key())
}
