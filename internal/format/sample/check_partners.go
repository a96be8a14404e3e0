package sample

import (
	"cmp"
	"context"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleTwoRegions = check.ErrorRule("sample/two-regions", "One tweet ID stands in the lists of two regions.",
		"keep each tweet in one region's list")
	ruleSourceCount = check.WarningRule("sample/source-count", "A list of source IDs is not as long as the number of documents behind its region's vocabulary.",
		"build both from the same tweets")
)

// regionalLists groups the lists of IDs that must not overlap. A group has its
// fresh lists last, so that they take the blame, and is left out if it has none.
func regionalLists(s *check.Set, format collection.Format) [][]*check.Item {
	lists := slices.DeleteFunc(s.Of(format), func(it *check.Item) bool { return it.Region == collection.All })
	slices.Reverse(lists)
	return slices.DeleteFunc(check.ByKindAndVariant(lists), func(group []*check.Item) bool { return len(group) < 2 || !check.AnyFresh(group...) })
}

// samplesAreDisjoint reads the samples again. Where they hold more IDs than a
// bounded.SeenSet, it takes one share of the hashes at a time.
func samplesAreDisjoint(ctx context.Context, s *check.Set) error {
	for _, group := range regionalLists(s, Name) {
		var samples []*check.Item
		var total int64
		for _, it := range group {
			inspection, err := it.Inspection(ctx)
			if err != nil {
				return err
			}
			if inspection.Sketch != nil {
				samples = append(samples, it)
				total += release.FactsAs[Facts](inspection.Facts).IDs
			}
		}
		shares := uint64(total/bounded.SeenCapacity + 1)
		for share := range shares {
			all := &bounded.SeenSet{Expected: total / int64(shares)}
			// A SeenSet places a hash by its top 8 and its low 32 bits, so the share goes by the others.
			inShare := func(hash uint64) bool { return (hash>>32&0xffffff)%shares == share }
			if err := findSharedIDs(ctx, samples, all, inShare); err != nil {
				return err
			}
		}
	}
	return nil
}

func findSharedIDs(ctx context.Context, samples []*check.Item, all *bounded.SeenSet, inShare func(hash uint64) bool) error {
	for start := 0; start < len(samples); start += check.MaxParallel {
		batch := samples[start:min(start+check.MaxParallel, len(samples))]
		lists := make([][]int64, len(batch))
		group, groupCtx := errgroup.WithContext(ctx)
		for i, it := range batch {
			group.Go(func() error {
				var ids []int64
				err := table.Reread(groupCtx, it, NewReader, func(id, _ int64) {
					if inShare(bounded.Scramble(id)) {
						ids = append(ids, id)
					}
				})
				slices.Sort(ids) // quickly, as they mostly rise
				lists[i] = slices.Compact(ids)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for i, it := range batch {
			shared := slices.DeleteFunc(lists[i], func(id int64) bool { return all.Add(bounded.Scramble(id)) })
			if len(shared) > 0 && it.Fresh {
				if err := reportShared(ctx, it, shared, samples[:start+i]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// reportShared finds the first of a sample's shared IDs, which are sorted, and which of the others has it.
func reportShared(ctx context.Context, it *check.Item, shared []int64, others []*check.Item) error {
	first, line, err := findID(ctx, it, shared)
	for _, other := range slices.Backward(others) {
		if err != nil {
			break
		}
		var there int64
		if _, there, err = findID(ctx, other, []int64{first}); there > 0 {
			it.AddMany(ruleTwoRegions, line, int64(len(shared)), "the ID is also in line %d of %s", there, other.Path)
			break
		}
	}
	return err
}

// findID returns the first row of a sample that holds one of some sorted IDs. Its line is 0 if there is none.
func findID(ctx context.Context, it *check.Item, wanted []int64) (id, line int64, err error) {
	err = table.Reread(ctx, it, NewReader, func(rowID, rowLine int64) {
		if _, found := slices.BinarySearch(wanted, rowID); found && line == 0 {
			id, line = rowID, rowLine
		}
	})
	return id, line, err
}

// checkSourceLists works from sketches alone, since a list may hold a hundred
// million IDs. It finds an overlap only if it is more than about a thousandth
// of the longer list.
func checkSourceLists(ctx context.Context, s *check.Set) error {
	for _, group := range regionalLists(s, SourceName) {
		holders := map[int64]*check.Item{}
		for _, it := range group {
			sketch, err := check.SketchOf[idSketch](ctx, it)
			if err != nil {
				return err
			}
			for _, id := range cmp.Or(sketch, &idSketch{}).Marks {
				if other := holders[id]; other != nil && it.Fresh && !it.Broke(ruleTwoRegions) {
					it.Add(ruleTwoRegions, 0, "it shares IDs with %s", other.Path)
				}
				holders[id] = it
			}
		}
	}
	for _, list := range s.Of(SourceName) {
		if partners := s.In(list.Region, vocabulary.Name); len(partners) == 1 && check.AnyFresh(list, partners[0]) {
			if err := countSources(ctx, list, partners[0]); err != nil {
				return err
			}
		}
	}
	return nil
}

func countSources(ctx context.Context, list, partner *check.Item) error {
	facts, err := check.FactsOf[Facts](ctx, list)
	if err != nil {
		return err
	}
	sketch, err := check.SketchOf[vocabulary.Sketch](ctx, partner)
	if ids := facts.IDs; sketch != nil && ids > 0 && !sketch.Documents.Overlaps(vocabulary.Span{Least: ids, Most: ids}) {
		check.FirstFresh(list, partner).Add(ruleSourceCount, 0, "%s lists %s tweets, but %s was built from %s",
			list.Path, humanize.Comma(ids), partner.Path, sketch.Documents)
	}
	return err
}
