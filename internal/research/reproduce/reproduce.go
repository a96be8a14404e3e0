// Package reproduce answers whether a release's files come from the tweets
// whose IDs it lists.
//
// With a region's full list, the tweets found bound every count exactly
// (bounds.go), and if none is lost they must give the very same counts. With a
// sample, or with loss, the counts must also fit the tweets better than any
// other region's do (jury.go). Loss alone can only make a verdict inconclusive.
package reproduce

import (
	"context"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/research/corpus"
	"github.com/ingeotec/acervo/internal/research/reproduce/hydrate"
)

// A Trial sets a release against tweets.
type Trial struct {
	corpus.Reading
	Source   release.Source
	Regions  []string          // to judge; empty: all
	IDs      string            // a folder of full lists that the release does not hold
	Hydrator *hydrate.Hydrator // if set, it fetches the tweets, in place of Reading.Input
}

// A Report holds a verdict for each region.
type Report struct {
	Regions []Region      `json:"regions"`
	Notes   []string      `json:"notes,omitempty"`
	Read    tweet.Summary `json:"read"`
}

// A Region is a verdict and its evidence, which names tokens and IDs, and so
// stays on this machine.
type Region struct {
	verdict.Region
	Evidence []string `json:"evidence"`
}

// Record returns the counts and verdicts alone.
func (r Report) Record() (record verdict.Record) {
	for _, region := range r.Regions {
		record.Regions = append(record.Regions, region.Region)
	}
	return record
}

// Err says whether any region diverged, or none could be judged.
func (r Report) Err() error {
	switch counts := verdict.Count(r.Record().Regions); {
	case counts[verdict.Diverged] > 0:
		return fault.Rejected.Errorf("%d of %d regions diverged", counts[verdict.Diverged], len(r.Regions))
	case counts[verdict.Inconclusive] == len(r.Regions):
		return fault.NotFound.Errorf("no region could be judged; the report says what each lacks")
	}
	return nil
}

// A hearing is a Trial under way.
type hearing struct {
	Trial
	collection *collection.Collection
	stats      *corpusstats.Stats // may be nil
	regions    []*region          // whose tweets are looked for
	pooled     *region            // ALL, if it is to be judged
	rivals     rivals
}

// Run gives the verdicts. Report.Read is good after an error too.
func (t Trial) Run(ctx context.Context) (report Report, err error) {
	h := &hearing{Trial: t, collection: t.Source.Collection()}
	rules, err := corpus.RulesOf(h.collection)
	if err != nil {
		return report, err
	}
	if h.stats, err = corpusstats.Of(ctx, t.Source); err != nil {
		return report, err
	}
	if err := h.openRegions(ctx); err != nil {
		return report, err
	}
	if t.Hydrator != nil {
		if err := h.hydrate(ctx); err != nil {
			return report, err
		}
	}
	pile, err := corpus.NewPile(os.TempDir())
	if err != nil {
		return report, err
	}
	defer pile.Close()
	if report.Read, err = h.find(ctx, rules, pile); err != nil {
		return report, err
	}

	h.rivals = rivalsIn(ctx, t.Source, h.regions)
	if err := inParallel(ctx, h.regions, h.judge); err != nil {
		return report, err
	}
	judged := h.regions
	if h.pooled != nil {
		h.pooled.pool(h.regions)
		if err := h.judge(ctx, h.pooled); err != nil {
			return report, err
		}
		judged = append(judged, h.pooled)
	}
	for _, r := range judged {
		if h.asked(r.code) {
			report.Regions = append(report.Regions, r.result)
		}
	}
	report.Notes = h.notes(judged)
	return report, nil
}

func (h *hearing) notes(judged []*region) (notes []string) {
	model := func(a release.Artifact) bool { return isModel(h.Source, a) }
	if slices.ContainsFunc(judged, func(r *region) bool { return slices.ContainsFunc(r.files, model) }) {
		notes = append(notes, "A model is judged by the word counts in its dictionary. Its vectors are not covered: training on several threads cannot be repeated.")
	}
	if h.IDs == "" && h.stats != nil && len(h.stats.SourceIDs) > 0 {
		notes = append(notes, "This release was built with full lists of IDs that it may not share. With --ids, its maintainers can test it exactly.")
	}
	return notes
}

// hydrate fetches what the budget allows, and makes the replies the input.
func (h *hearing) hydrate(ctx context.Context) (err error) {
	lists := make([][]int64, len(h.regions))
	for i, r := range h.regions {
		lists[i] = r.ids
	}
	lookups, replies, err := h.Hydrator.Fetch(ctx, lists)
	if err != nil {
		return err
	}
	for i, r := range h.regions {
		r.result.Lookup = &lookups[i]
	}
	h.Input, err = tweet.Find(replies, nil)
	return err
}

func inParallel[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, item := range items {
		group.Go(func() error { return do(ctx, item) })
	}
	return group.Wait()
}
