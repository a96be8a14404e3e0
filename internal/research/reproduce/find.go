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
	drawn      []foundTweet // of the tweets found, in the order of the draw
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
func (rn *runner) find(ctx context.Context, rules *corpus.Rules, sorter *corpus.Sorter) (tweet.Summary, error) {
	var lists [][]int64
	for _, r := range rn.regions {
		lists = append(lists, r.ids)
	}
	wanted := slices.Concat(lists...)
	slices.Sort(wanted)
	// A list whose every ID is exact in a float64 may have been rounded. In a sound one about 60% are.
	var floats []*region
	for _, r := range rn.regions {
		if !slices.ContainsFunc(r.ids, func(id int64) bool { return throughFloat(id) != id }) {
			floats = append(floats, r)
		}
		for _, id := range r.sampled {
			if !holds(r.ids, id) && holds(wanted, id) {
				r.strays.add("the sample has %d, which is in another region's list and not in this one's", id)
			}
		}
	}

	summary, err := sorter.AddTweets(ctx, rn.Reading, func(t *tweet.Tweet, tokenizer *token.Tokenizer) (corpus.Message, bool) {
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
	return summary, sorter.Distribute(ctx, rn.Display, func(m corpus.Message, send func(int32)) {
		for i, list := range lists {
			for ; len(list) > 0 && list[0] <= m.ID; list = list[1:] {
				if list[0] == m.ID {
					send(int32(i))
				}
			}
			lists[i] = list
		}
	}, func(i int32, messages iter.Seq[corpus.Message]) error {
		rn.countFound(rn.regions[i], messages)
		return nil
	})
}

func throughFloat(id int64) int64 { return int64(float64(id)) }

func holds(ids []int64, id int64) bool {
	_, found := slices.BinarySearch(ids, id)
	return found
}

func (rn *runner) countFound(r *region, messages iter.Seq[corpus.Message]) {
	draw := corpus.Draw[foundTweet]{Size: maxObserved}
	for m := range messages {
		r.result.Found++
		switch {
		case m.Outcome == corpus.OtherCountry:
			r.misplaced.add("tweet %d is from a country outside the collection", m.ID)
		case m.Region != corpus.NoRegion && m.Region != r.number:
			r.misplaced.add("tweet %d is from %s", m.ID, rn.collection.Regions[m.Region].Code)
		case m.Outcome == corpus.CutShort:
			r.cut++
		case m.Outcome != corpus.Kept:
			r.dropped.add("tweet %d is one that the pipeline drops (%s)", m.ID, m.Outcome)
		default:
			r.result.Used++
			r.authorless = r.authorless || m.User == 0
			draw.Offer(m.ID, func() foundTweet { return foundTweet{m.ID, m.User, slices.Clone(m.Line)} })
			if r.hasFullList() {
				r.tally.Add(m)
			}
		}
	}
	r.drawn = draw.Picked()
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
	// Samples are all of one size and regions are not, so each region gives tweets in
	// proportion to its corpus. The total shrinks until the regions can nearly fill it.
	for size := float64(maxObserved); size >= 1; size *= 0.9 {
		r.drawn = nil
		for _, part := range parts {
			share := int(size * float64(part.documents) / float64(max(r.documents, 1)))
			r.drawn = append(r.drawn, part.drawn[:min(share, len(part.drawn))]...)
		}
		if float64(len(r.drawn)) >= nearlyAll*size {
			return
		}
	}
}
