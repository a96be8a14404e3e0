// Package hydrate looks tweets up by ID through the X API v2, within a budget.
//
// The budget fixes a seeded subsample, and every reply is kept in a cache. So
// the same command asks for nothing twice, and a larger budget only adds to it.
package hydrate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/research/corpus"
)

const (
	// DefaultURL is that of X's own API.
	DefaultURL = "https://api.x.com"
	// perDollar is the number of tweets that a US dollar bought in August 2026.
	perDollar = 200

	idsACall = 100
)

// A Hydrator fetches tweets into a cache.
type Hydrator struct {
	URL    string
	Token  string
	Budget float64 // in US dollars, for the whole subsample
	Seed   uint64
	Cache  string // a folder
	Say    func(format string, args ...any)

	notBefore  time.Time // when the rate limit allows the next call
	postFields bool      // the API has refused tweet.fields
}

// Fetch asks for a subsample of each sorted list, after it has said what that may
// cost. It returns what became of each list's IDs, and the files that hold the
// replies. If the API gives out midway, what it has given is still returned.
func (h *Hydrator) Fetch(ctx context.Context, lists [][]int64) (lookups []verdict.Lookup, replies []string, err error) {
	cache, err := openCache(h.Cache)
	if err != nil {
		return nil, nil, err
	}
	listed := 0
	lists = slices.Clone(lists)
	for i := range lists {
		lists[i] = slices.Compact(slices.Clone(lists[i]))
		listed += len(lists[i])
	}
	// The small addition keeps $0.29 from buying 57.99 tweets.
	allowed := int(min(h.Budget*perDollar+1e-6, float64(listed)))
	if !(h.Budget*perDollar >= 1) {
		return nil, nil, fault.Invalid.Errorf("looking tweets up costs money: up to %s for all %s IDs; say with --budget DOLLARS how much it may cost",
			dollars(listed), humanize.Comma(int64(listed)))
	}
	plan := h.draw(lists, allowed)
	pending := slices.DeleteFunc(slices.Clone(plan), func(id int64) bool { return cache.answers[id] != unanswered })
	h.Say("the budget covers %s of %s IDs, and %s of those are in the cache; the other %s cost at most %s",
		humanize.Comma(int64(len(plan))), humanize.Comma(int64(listed)), humanize.Comma(int64(len(plan)-len(pending))),
		humanize.Comma(int64(len(pending))), dollars(len(pending)))

	if len(pending) > 0 && h.Token == "" {
		return nil, nil, fault.Unauthorized.Errorf("nothing was asked for: set X_BEARER_TOKEN to the bearer token of an X app")
	}
	for batch := range slices.Chunk(pending, idsACall) {
		reply, err := h.lookUp(ctx, batch)
		if err != nil && (ctx.Err() != nil || len(cache.files) == 0) {
			return nil, nil, cmp.Or(ctx.Err(), err)
		}
		if err != nil {
			h.Say("warning: %v; judging by the tweets at hand, and the same command will go on from here", err)
			break
		}
		if err := cache.put(reply); err != nil {
			return nil, nil, err
		}
	}

	slices.Sort(plan)
	for _, ids := range lists {
		lookups = append(lookups, cache.account(ids, plan))
	}
	return lookups, cache.files, nil
}

// draw takes an ID from each list in turn, so that regions get equal shares
// even if the asking stops early.
func (h *Hydrator) draw(lists [][]int64, allowed int) (plan []int64) {
	drawn, longest := make([][]int64, len(lists)), 0
	for i, ids := range lists {
		draw := corpus.Draw[int64]{Size: allowed, Seed: h.Seed}
		for _, id := range ids {
			draw.Offer(id, func() int64 { return id })
		}
		drawn[i] = draw.Picked()
		longest = max(longest, len(drawn[i]))
	}
	for turn := range longest {
		for _, ids := range drawn {
			if turn < len(ids) && len(plan) < allowed {
				plan = append(plan, ids[turn])
			}
		}
	}
	return plan
}

// dollars rounds the price of some tweets up to a cent.
func dollars(tweets int) string {
	cents := (100*int64(tweets) + perDollar - 1) / perDollar
	return fmt.Sprintf("$%s.%02d", humanize.Comma(cents/100), cents%100)
}
