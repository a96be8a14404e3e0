package sync

import (
	"bytes"
	"context"
	"errors"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// A shownIndex is what a mirror holds in place of the index and its signatures.
type shownIndex struct {
	target
	body, signature, previous []byte // nil if absent
}

func (t target) readIndex(ctx context.Context) (shownIndex, error) {
	x := shownIndex{target: t}
	for path, data := range map[string]*[]byte{release.IndexFile: &x.body, origin.IndexSignature: &x.signature, origin.PreviousSignature: &x.previous} {
		var err error
		*data, err = origin.ReadAll(t.Open(ctx, t.at(""), path))
		if err != nil && !errors.Is(err, fault.NotFound) && !errors.Is(err, fault.TooLarge) {
			return x, err
		}
	}
	return x, nil
}

func (x shownIndex) is(index *signing.Index) bool {
	return bytes.Equal(x.body, index.Body) && bytes.Equal(x.signature, index.Signature)
}

// verified returns the index with the signature that fits it, or nil if it is absent or damaged.
func (x shownIndex) verified() *signing.Index {
	for _, signature := range [][]byte{x.signature, x.previous} {
		if index, err := signing.VerifyIndex(x.collection, "", x.body, signature); err == nil {
			return index
		}
	}
	return nil
}

// within refuses a mirror that holds releases which the catalog lacks, or lacks
// the withdrawals of. After the loss of a daemon, it may be the only record of them.
func (x shownIndex) within(ours *signing.Index) error {
	if x.is(ours) {
		return nil
	}
	theirs := x.verified()
	if theirs == nil {
		return nil
	}
	refuse := func(what string) error {
		return fault.Conflict.Errorf("%s holds %s that this daemon does not know, so nothing is written to it; "+
			"rebuild an empty daemon from it with `acervo restore`, or give the mirror another place", x.About(x.collection).Location, what)
	}
	known := make(map[digest.Digest]bool, len(ours.Releases))
	for _, entry := range ours.Releases {
		known[entry.Sums] = true
	}
	for _, entry := range theirs.Releases {
		if !known[entry.Sums] {
			return refuse("a release " + entry.Name)
		}
	}
	for _, w := range theirs.Withdrawals {
		if _, ok := ours.Withdrawn(w.Digest); !ok {
			return refuse("a withdrawal of " + w.Digest.Short())
		}
	}
	return nil
}

// replace makes the mirror show another index. At each step, one of its signatures fits the index that is there.
func (x shownIndex) replace(ctx context.Context, index *signing.Index) error {
	files := []File{FileOf(origin.IndexSignature, index.Signature), FileOf(release.IndexFile, index.Body)}
	if !x.is(index) {
		steps := files
		if shown := x.verified(); shown != nil {
			steps = append([]File{FileOf(origin.PreviousSignature, shown.Signature)}, files...)
		}
		for _, f := range steps {
			if err := x.Put(ctx, x.at(""), f); err != nil {
				return err
			}
		}
	}
	// A mirror that works in commits shows the two at once, and needs no third.
	return x.Commit(ctx, x.at(""), files)
}
