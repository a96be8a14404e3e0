package origin

import (
	"context"
	"errors"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// An index and its signature are two files, which a folder or bucket cannot replace
// at once. It is given the signature first, and keeps the one before under another
// name, so that one of the two fits the index wherever the writer was stopped.
const (
	IndexSignature    = release.IndexFile + release.SignatureSuffix
	PreviousSignature = IndexSignature + ".previous"
)

// ReadIndex reads a collection's index, as signing.VerifyIndex accepts it.
func ReadIndex(ctx context.Context, o Origin, collection, trusted string) (x *signing.Index, err error) {
	// A change may fall between the reads.
	for range 3 {
		if x, err = readIndex(ctx, o, collection, trusted); !errors.Is(err, fault.Mismatch) {
			break
		}
	}
	return x, err
}

func readIndex(ctx context.Context, o Origin, collection, trusted string) (*signing.Index, error) {
	body, err := ReadFile(ctx, o, "", release.IndexFile)
	if errors.Is(err, fault.NotFound) {
		return nil, noIndex(ctx, o, collection, err)
	}
	if err != nil {
		return nil, err
	}
	signature, err := ReadFile(ctx, o, "", IndexSignature)
	if err != nil {
		return nil, unsigned(release.IndexFile, err)
	}
	x, err := signing.VerifyIndex(collection, trusted, body, signature)
	if errors.Is(err, fault.Mismatch) {
		previous, _ := ReadFile(ctx, o, "", PreviousSignature)
		if x, err := signing.VerifyIndex(collection, trusted, body, previous); err == nil {
			return x, nil
		}
	}
	return x, err
}

// noIndex says what to give in place of an origin that has no index.
func noIndex(ctx context.Context, o Origin, collection string, cause error) error {
	data, _ := ReadFile(ctx, o, "", release.ManifestFile)
	if m, err := release.ParseManifest(data); err == nil && m.Release != "" {
		url := o.String()
		return fault.NotFound.Errorf("this is the folder of one release, %s, and the signed %s lies beside the releases; "+
			"if it is in a mirror, give --from %s --collection %s, and if it is a copy on its own, `acervo verify` checks it",
			m.Release, release.IndexFile, url[:strings.LastIndexByte(url, '/')], m.Collection)
	}
	return fault.NotFound.Errorf("found no release of %s (%w); if one is published, "+
		"check --collection, and that this is a daemon or the root of a mirror that you may read", collection, cause)
}
