package check

import (
	"context"
	"slices"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// reportCopies reports the same bytes in two files. It asks for no digest, which may
// cost a pass over the file, until two sizes are equal.
func reportCopies(ctx context.Context, s *Set) error {
	items := slices.DeleteFunc(slices.Clone(s.items), func(it *Item) bool {
		return it.Size == 0 || it.source.Formats().MayRepeat(it.source.Collection(), it.Artifact)
	})
	ofSize, freshOfSize := map[int64]int{}, map[int64]bool{}
	for _, it := range items {
		ofSize[it.Size]++
		freshOfSize[it.Size] = freshOfSize[it.Size] || it.Fresh
	}
	byDigest := map[digest.Digest][]*Item{}
	// Going backwards meets a base's items first, so the fresh one is the copy.
	for _, it := range slices.Backward(items) {
		if ofSize[it.Size] == 1 || !freshOfSize[it.Size] {
			continue
		}
		if err := it.learnDigest(ctx); err != nil {
			return err
		}
		equal := byDigest[it.Digest]
		i := slices.IndexFunc(equal, func(other *Item) bool { return !mayEqual(it, other) && !mayEqual(other, it) })
		if i >= 0 && it.Fresh {
			if err := reportCopy(ctx, it, equal[i]); err != nil {
				return err
			}
		}
		byDigest[it.Digest] = append(equal, it)
	}
	return nil
}

func reportCopy(ctx context.Context, it, original *Item) error {
	if it.format.Blank != nil {
		inspection, err := it.Inspection(ctx)
		if err != nil || it.format.Blank(inspection.Facts) {
			return err
		}
	}
	it.Add(ruleSameBytes, 0, "it has the same bytes as %s", original.Path)
	return nil
}

// IsBlank reports whether a published artifact holds nothing, and so may be any number of other files too.
func (formats Formats) IsBlank(c *collection.Collection, a release.Artifact) bool {
	blank := formats.Of(c, a.Cell).Blank
	return a.Size == 0 || blank != nil && blank(a.Facts)
}

// MayRepeat reports whether an artifact is of the sort that folders rightly share, such as a tokenizer.
func (formats Formats) MayRepeat(c *collection.Collection, a release.Artifact) bool {
	mayRepeat := formats.Of(c, a.Cell).MayRepeat
	return mayRepeat != nil && c.ShapeOf(a.Cell) == collection.Folder && mayRepeat(c.PlaceOf(a.Cell, a.Path))
}

func mayEqual(a, b *Item) bool { return a.format.MayEqual == b.format.Name && a.Region == b.Region }

func sameBytes(ctx context.Context, a, b *Item) (bool, error) {
	if a.Size != b.Size {
		return false, nil
	}
	for _, it := range []*Item{a, b} {
		if err := it.learnDigest(ctx); err != nil {
			return false, err
		}
	}
	return a.Digest == b.Digest, nil
}

// learnDigest gives the item its digest, which a folder's artifact lacks until it is inspected.
func (it *Item) learnDigest(ctx context.Context) error {
	if it.Digest != (digest.Digest{}) {
		return nil
	}
	inspection, err := it.Inspection(ctx)
	it.Digest = inspection.Digest
	return err
}
