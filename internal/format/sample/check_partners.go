package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleTwoRegions = errorRule("sample/two-regions", "One tweet ID stands in the lists of two regions.",
		"keep each tweet in one region's list")
	ruleSourceCount = warningRule("sample/source-count", "A list of source IDs is not as long as the number of documents behind its region's vocabulary.",
		"build both from the same tweets")
)

// regionalLists returns the lists of IDs that must not overlap, in groups that
// have a fresh one, each with the fresh ones last.
func regionalLists(s *set, format collection.Format) [][]*item {
	lists := slices.DeleteFunc(s.of(format), func(it *item) bool { return it.Region == collection.All })
	slices.Reverse(lists)
	return slices.DeleteFunc(grids(lists), func(group []*item) bool { return len(group) < 2 || !anyFresh(group...) })
}

// samplesAreDisjoint reads the samples again. Where they hold more IDs than a
// seenSet, it takes one share of the hashes at a time.
func samplesAreDisjoint(ctx context.Context, s *set) error {
	for _, group := range regionalLists(s, collection.TweetIDs) {
		var samples []*item
		var total int64
		for _, it := range group {
			inspection, err := it.inspection(ctx)
			if err != nil {
				return err
			}
			if inspection.Sketch != nil {
				samples, total = append(samples, it), total+inspection.Facts.IDs
			}
		}
		shares := uint64(total/seenCapacity + 1)
		for share := range shares {
			all := &seenSet{expected: total / int64(shares)}
			if err := findSharedIDs(ctx, samples, all, func(hash uint64) bool { return hash>>32&0xffffff%shares == share }); err != nil {
				return err
			}
		}
	}
	return nil
}

func findSharedIDs(ctx context.Context, samples []*item, all *seenSet, inShare func(hash uint64) bool) error {
	for start := 0; start < len(samples); start += maxParallel {
		batch := samples[start:min(start+maxParallel, len(samples))]
		lists := make([][]int64, len(batch))
		group, groupCtx := errgroup.WithContext(ctx)
		for i, it := range batch {
			group.Go(func() error {
				var ids []int64
				err := reread(groupCtx, it, sample.NewReader, func(id, _ int64) {
					if inShare(scramble(id)) {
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
			shared := slices.DeleteFunc(lists[i], func(id int64) bool { return all.add(scramble(id)) })
			if len(shared) > 0 && it.fresh {
				if err := reportShared(ctx, it, shared, samples[:start+i]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// reportShared finds the first of a sample's shared IDs, which are sorted, and which of the others has it.
func reportShared(ctx context.Context, it *item, shared []int64, others []*item) error {
	first, line, err := findID(ctx, it, shared)
	for _, other := range slices.Backward(others) {
		if err != nil {
			break
		}
		var there int64
		if _, there, err = findID(ctx, other, []int64{first}); there > 0 {
			it.addMany(ruleTwoRegions, line, int64(len(shared)), "the ID %d is also in %s", first, other.Path)
			break
		}
	}
	return err
}

// findID returns the first row of a sample that holds one of some sorted IDs. Its line is 0 if there is none.
func findID(ctx context.Context, it *item, wanted []int64) (id, line int64, err error) {
	err = reread(ctx, it, sample.NewReader, func(rowID, rowLine int64) {
		if _, found := slices.BinarySearch(wanted, rowID); found && line == 0 {
			id, line = rowID, rowLine
		}
	})
	return id, line, err
}

// sourceIDsBetween works from sketches alone, since a list may hold a hundred
// million IDs. It finds an overlap only if it is more than about a thousandth
// of the longer list.
func sourceIDsBetween(ctx context.Context, s *set) error {
	for _, group := range regionalLists(s, collection.SourceIDs) {
		holders := map[int64]*item{}
		for _, it := range group {
			sketch, err := sketchOf[idSketch](ctx, it)
			if err != nil {
				return err
			}
			for _, id := range cmp.Or(sketch, &idSketch{}).Marks {
				if other := holders[id]; other != nil && it.fresh && !it.broke(ruleTwoRegions) {
					it.add(ruleTwoRegions, 0, "it shares IDs, such as %d, with %s", id, other.Path)
				}
				holders[id] = it
			}
		}
	}
	for _, list := range s.of(collection.SourceIDs) {
		if partners := s.in(list.Region, collection.Vocabulary); len(partners) == 1 && anyFresh(list, partners[0]) {
			if err := countSources(ctx, list, partners[0]); err != nil {
				return err
			}
		}
	}
	return nil
}

func countSources(ctx context.Context, list, vocabulary *item) error {
	facts, err := list.facts(ctx)
	if err != nil {
		return err
	}
	sketch, err := sketchOf[vocabularySketch](ctx, vocabulary)
	if ids := facts.IDs; sketch != nil && ids > 0 && !sketch.Documents.holds(span{ids, ids}) {
		firstFresh(list, vocabulary).add(ruleSourceCount, 0, "%s lists %s tweets, but %s was built from %s",
			list.Path, humanize.Comma(ids), vocabulary.Path, sketch.Documents)
	}
	return err
}
