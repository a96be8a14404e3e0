package vocabulary

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var ruleNotTheMerge = check.ErrorRule("vocabulary/not-the-merge",
	"Every region's vocabulary is present, and that of ALL is not their sum: in its tokens, counts, regions or number of documents.",
	"merge the regions' vocabularies into ALL again")

const (
	mergeBuckets = 256
	// searchedBuckets bounds the tokens held in memory to locate a fault.
	searchedBuckets = 8
)

// mergeSums are hashes that add up as vocabularies merge, so that the sums of
// the regions equal those of ALL unless it differs. Tokens are split among
// buckets, to narrow the search for the one that does.
type mergeSums struct {
	Counts  [mergeBuckets]uint64 `json:"counts"`
	Regions [mergeBuckets]uint64 `json:"regions"` // all zero for an ALL that does not list them
}

func bucketOf(hash uint64) int { return int(hash >> 56) }

func (m *mergeSums) add(hash uint64, e Entry, region string) {
	const odd = 0x9e3779b97f4a7c15
	m.Counts[bucketOf(hash)] += (hash | 1) * (uint64(e.Occurrences)*odd + uint64(e.Documents))
	m.Regions[bucketOf(hash)] += (hash | 1) * regionSum(e, region)
}

// regionSum hashes the regions that a row of a region's vocabulary stands for.
func regionSum(e Entry, region string) (sum uint64) {
	if region != collection.All {
		return xxhash.Sum64String(region)
	}
	for code := range strings.FieldsFuncSeq(e.Regions, func(r rune) bool { return r == ':' }) {
		sum += xxhash.Sum64String(code)
	}
	return sum
}

// checkPooled holds the vocabulary of ALL to the sum of the regions', where none of those is missing.
func checkPooled(ctx context.Context, s *check.Set) error {
	for _, group := range check.ByKindAndVariant(s.Of(Name)) {
		cell, expected := group[0].Cell, 0
		for _, region := range s.Collection.Regions {
			cell.Region = region.Code
			if _, ok := s.Collection.PathOf(cell); ok {
				expected++
			}
		}
		i := slices.IndexFunc(group, func(it *check.Item) bool { return it.Region == collection.All })
		if i < 0 || len(group) < max(expected, 2) || !check.AnyFresh(group...) {
			continue
		}
		if err := check.Prefetch(ctx, group...); err != nil {
			return err
		}
		all := group[i]
		if err := compareMerge(ctx, all, slices.Delete(group, i, i+1)); err != nil {
			return err
		}
	}
	return nil
}

func compareMerge(ctx context.Context, all *check.Item, regions []*check.Item) error {
	merged, err := check.SketchOf[Sketch](ctx, all)
	if merged == nil {
		return err
	}
	var sum Sketch
	derived := true
	for _, it := range regions {
		sketch, err := check.SketchOf[Sketch](ctx, it)
		if sketch == nil {
			return err
		}
		for b := range mergeBuckets {
			sum.Merge.Counts[b] += sketch.Merge.Counts[b]
			sum.Merge.Regions[b] += sketch.Merge.Regions[b]
		}
		sum.Documents.Least += sketch.Documents.Least
		sum.Documents.Most += sketch.Documents.Most
		derived = derived && sketch.Documents.Most > 0
	}

	listsRegions := merged.Merge.Regions != [mergeBuckets]uint64{}
	var differing []int
	for b := range mergeBuckets {
		if sum.Merge.Counts[b] != merged.Merge.Counts[b] || listsRegions && sum.Merge.Regions[b] != merged.Merge.Regions[b] {
			differing = append(differing, b)
		}
	}
	blamed := check.FirstFresh(append([]*check.Item{all}, regions...)...)
	if len(differing) == 0 {
		if derived && !sum.Documents.Overlaps(merged.Documents) {
			blamed.Add(ruleNotTheMerge, 0, "the weights of %s are for %s documents, and its regions have %s", all.Path, merged.Documents, sum.Documents)
		}
		return nil
	}

	searched := differing[:min(len(differing), searchedBuckets)]
	faults, err := mergeFaults(ctx, all, regions, searched, listsRegions)
	if len(faults) == 0 {
		return err
	}
	count := humanize.Comma(int64(len(faults)))
	if len(searched) < len(differing) {
		estimate, unit := int64(len(faults)*len(differing)/len(searched)), int64(1)
		for estimate/unit >= 100 { // two digits are all that is known
			unit *= 10
		}
		count = "about " + humanize.Comma(estimate/unit*unit)
	}
	line := faults[0].line
	if blamed != all {
		line = 0
	}
	blamed.Add(ruleNotTheMerge, line, "%s differs from the sum of its regions in %s of its tokens: %s", all.Path, count, faults[0])
	return nil
}

// A mergeRow is one token as ALL has it and as its regions add up.
type mergeRow struct {
	token          string
	line           int64 // in ALL, or 0
	pooled, summed mergeCounts
}

type mergeCounts struct {
	occurrences, documents int64
	regions                uint64
}

func (r *mergeRow) String() string {
	token := table.Show(r.token)
	switch {
	case r.pooled == mergeCounts{}:
		return token + " is absent"
	case r.summed == mergeCounts{}:
		return token + " is in no region"
	case r.pooled.occurrences == r.summed.occurrences && r.pooled.documents == r.summed.documents:
		return token + " lists the wrong regions"
	}
	return fmt.Sprintf("%s occurs %d times in %d documents, and in the regions %d times in %d",
		token, r.pooled.occurrences, r.pooled.documents, r.summed.occurrences, r.summed.documents)
}

// mergeFaults reads the vocabularies again, and returns the tokens of some
// buckets that differ, in the order of ALL's lines and then those it lacks.
func mergeFaults(ctx context.Context, all *check.Item, regions []*check.Item, buckets []int, listsRegions bool) ([]*mergeRow, error) {
	rows := map[uint64]*mergeRow{}
	for _, it := range append([]*check.Item{all}, regions...) {
		err := table.Reread(ctx, it, NewReader, func(e Entry, line int64) {
			hash := xxhash.Sum64String(e.Token)
			if !slices.Contains(buckets, bucketOf(hash)) {
				return
			}
			if rows[hash] == nil {
				rows[hash] = &mergeRow{token: strings.Clone(e.Token)}
			}
			side := &rows[hash].summed
			if it == all {
				side = &rows[hash].pooled
				rows[hash].line = line
			}
			side.occurrences += e.Occurrences
			side.documents += e.Documents
			if listsRegions {
				side.regions += regionSum(e, it.Region)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	maps.DeleteFunc(rows, func(_ uint64, r *mergeRow) bool { return r.pooled == r.summed })
	// As an unsigned number, line-1 puts the tokens that ALL lacks last.
	return slices.SortedFunc(maps.Values(rows), func(a, b *mergeRow) int {
		return cmp.Or(cmp.Compare(uint64(a.line-1), uint64(b.line-1)), strings.Compare(a.token, b.token))
	}), nil
}
