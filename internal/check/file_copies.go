package check

import (
	"context"
	"slices"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// reportCopies reports the same bytes in two cells. It asks for no digest, which may
// cost a pass over the file, until two sizes are equal.
func reportCopies(ctx context.Context, s *Set) error {
	bySize := map[int64][]*Item{}
	// Going backwards meets a base's items first, so the fresh one is the copy.
	for _, it := range slices.Backward(s.items) {
		if it.Fresh && it.Size > 0 {
			if err := reportCopy(ctx, it, bySize[it.Size]); err != nil {
				return err
			}
		}
		bySize[it.Size] = append(bySize[it.Size], it)
	}
	return nil
}

func reportCopy(ctx context.Context, it *Item, others []*Item) error {
	for _, other := range others {
		if mayEqual(it, other) || mayEqual(other, it) {
			continue
		}
		same, err := sameBytes(ctx, it, other)
		if err != nil {
			return err
		}
		if same {
			it.Add(ruleSameBytes, 0, "it has the same bytes as %s", other.Path)
			return nil
		}
	}
	return nil
}

func mayEqual(a, b *Item) bool { return a.format.MayEqual == b.format.Name && a.Region == b.Region }

func sameBytes(ctx context.Context, a, b *Item) (bool, error) {
	if a.Size != b.Size {
		return false, nil
	}
	for _, it := range []*Item{a, b} {
		if it.Digest == (digest.Digest{}) {
			inspection, err := it.Inspection(ctx)
			if err != nil {
				return false, err
			}
			it.Digest = inspection.Digest
		}
	}
	return a.Digest == b.Digest, nil
}
