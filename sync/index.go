package sync

import (
	"bytes"
	"cmp"
	"context"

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
		if *data, err = t.readSmall(ctx, "", path); err != nil {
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

// compareAge orders two indexes from the later to the earlier, with one that is absent or damaged last.
// Times are in whole seconds, so the sequence number decides between those of one second.
func (x shownIndex) compareAge(other shownIndex) int {
	a, b := x.contents(), other.contents()
	return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(b.Sequence, a.Sequence))
}

// contents is empty if the index is absent or damaged.
func (x shownIndex) contents() *release.Index {
	if index := x.verified(); index != nil {
		return index.Index
	}
	return new(release.Index)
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
