package reproduce

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/research/corpus"
)

// A region is one region's list and files, and what was found of its tweets.
type region struct {
	code   string
	number int32              // its place in the collection
	files  []release.Artifact // its vocabularies, then its models
	ids    []int64            // rising
	// sampled is its sample, where ids is its full list.
	sampled []int64

	tally      corpus.Tally // kept only for a full list
	witnesses  []witness    // in the order of their draw
	authorless bool         // some tweet came with no author
	cut        int64        // tweets that came without the end of their text
	misplaced  examples     // tweets of other countries
	dropped    examples     // tweets that the pipeline drops
	strays     examples     // sampled IDs that another region lists
	rounded    atomic.Int64 // tweets whose IDs the list has only as a float64 would hold them

	parts     []*region // of ALL
	documents int64     // behind its files, once they have been read
	result    Region
}

func (r *region) hasFullList() bool { return r.result.List == verdict.SourceIDs }

// lost is the number of listed tweets that could not be counted.
func (r *region) lost() int64 { return r.result.IDs - r.result.Used }

// find looks for the listed tweets, and gives each to the regions that list it.
func (h *hearing) find(ctx context.Context, rules *corpus.Rules, pile *corpus.Pile) (tweet.Summary, error) {
	var lists [][]int64
	for _, r := range h.regions {
		lists = append(lists, r.ids)
	}
	wanted := slices.Concat(lists...)
	slices.Sort(wanted)
	var floats []*region // whose every ID is exact in a float64, as 60% of sound ones are
	for _, r := range h.regions {
		if !slices.ContainsFunc(r.ids, func(id int64) bool { return throughFloat(id) != id }) {
			floats = append(floats, r)
		}
		for _, id := range r.sampled {
			if !holds(r.ids, id) && holds(wanted, id) {
				r.strays.add("the sample has %d, which is in another region's list and not in this one's", id)
			}
		}
	}

	summary, err := pile.Gather(ctx, h.Reading, func(t *tweet.Tweet, tokenizer *token.Tokenizer) (corpus.Message, bool) {
		if holds(wanted, t.ID) {
			return rules.Reselect(t, tokenizer), true
		}
		for _, r := range floats {
			if holds(r.ids, throughFloat(t.ID)) {
				r.rounded.Add(1)
			}
		}
		return corpus.Message{}, false
	})
	if err != nil {
		return summary, err
	}
	return summary, pile.Deal(ctx, h.Display, func(m corpus.Message, send func(int32)) {
		for i, list := range lists {
			for ; len(list) > 0 && list[0] <= m.ID; list = list[1:] {
				if list[0] == m.ID {
					send(int32(i))
				}
			}
			lists[i] = list
		}
	}, func(i int32, messages iter.Seq[corpus.Message]) error {
		h.takeIn(h.regions[i], messages)
		return nil
	})
}

func throughFloat(id int64) int64 { return int64(float64(id)) }

func holds(ids []int64, id int64) bool {
	_, found := slices.BinarySearch(ids, id)
	return found
}

func (h *hearing) takeIn(r *region, messages iter.Seq[corpus.Message]) {
	draw := corpus.Draw[witness]{Size: jurySize}
	for m := range messages {
		switch r.result.Found++; {
		case m.Outcome == corpus.OtherCountry:
			r.misplaced.add("tweet %d is from a country outside the collection", m.ID)
		case m.Region != corpus.NoRegion && m.Region != r.number:
			r.misplaced.add("tweet %d is from %s", m.ID, h.collection.Regions[m.Region].Code)
		case m.Outcome == corpus.CutShort:
			r.cut++
		case m.Outcome != corpus.Kept:
			r.dropped.add("tweet %d is one that the pipeline drops (%s)", m.ID, m.Outcome)
		default:
			r.result.Used++
			r.authorless = r.authorless || m.User == 0
			draw.Offer(m.ID, func() witness { return witness{m.ID, m.User, slices.Clone(m.Line)} })
			if r.hasFullList() {
				r.tally.Add(m)
			}
		}
	}
	r.witnesses = draw.Picked()
}

// pool makes ALL of the regions, once they have been judged.
func (r *region) pool(parts []*region) {
	r.parts, r.result.List = parts, verdict.SourceIDs
	for _, part := range parts {
		r.result.IDs += part.result.IDs
		r.result.Found += part.result.Found
		r.result.Used += part.result.Used
		r.documents += part.documents
		if !part.hasFullList() {
			r.result.List = verdict.Sample
		}
	}
	// Samples are of one size and regions are not, so each gives its share of
	// the largest jury that can be nearly filled.
	for size := float64(jurySize); size >= 1; size *= 0.9 {
		r.witnesses = nil
		for _, part := range parts {
			share := int(size * float64(part.documents) / float64(max(r.documents, 1)))
			r.witnesses = append(r.witnesses, part.witnesses[:min(share, len(part.witnesses))]...)
		}
		if float64(len(r.witnesses)) >= nearlyAll*size {
			return
		}
	}
}
