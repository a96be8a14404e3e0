// Package reproduce answers whether a release's files come from the tweets
// whose IDs it lists.
//
// With a region's full list, the tweets found bound every count exactly
// (bounds.go), and if none is lost they must give the very same counts. With a
// sample, or with loss, the counts must also fit the tweets better than any
// other region's do (observed.go). Loss alone can only make a verdict inconclusive.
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

// A Job sets a release against tweets.
type Job struct {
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

// A runner is a Job under way.
type runner struct {
	Job
	collection *collection.Collection
	stats      *corpusstats.Stats // may be nil
	regions    []*region          // whose tweets are looked for
	pooled     *region            // ALL, if it is to be judged
	rivals     rivals
}

// Run gives the verdicts. Report.Read is good after an error too.
func (job Job) Run(ctx context.Context) (report Report, err error) {
	rn := &runner{Job: job, collection: job.Source.Collection()}
	rules, err := corpus.RulesOf(rn.collection)
	if err != nil {
		return report, err
	}
	if rn.stats, err = corpusstats.Of(ctx, job.Source); err != nil {
		return report, err
	}
	if err := rn.openRegions(ctx); err != nil {
		return report, err
	}
	if job.Hydrator != nil {
		if err := rn.hydrate(ctx); err != nil {
			return report, err
		}
	}
	sorter, err := corpus.NewSorter(os.TempDir())
	if err != nil {
		return report, err
	}
	defer sorter.Close()
	if report.Read, err = rn.find(ctx, rules, sorter); err != nil {
		return report, err
	}

	rn.rivals = rivalsIn(ctx, job.Source, rn.regions)
	if err := inParallel(ctx, rn.regions, rn.judge); err != nil {
		return report, err
	}
	judged := rn.regions
	if rn.pooled != nil {
		rn.pooled.pool(rn.regions)
		if err := rn.judge(ctx, rn.pooled); err != nil {
			return report, err
		}
		judged = append(judged, rn.pooled)
	}
	for _, r := range judged {
		if rn.asked(r.code) {
			report.Regions = append(report.Regions, r.result)
		}
	}
	report.Notes = rn.notes(judged)
	return report, nil
}

func (rn *runner) notes(judged []*region) (notes []string) {
	model := func(a release.Artifact) bool { return isModel(rn.Source, a) }
	if slices.ContainsFunc(judged, func(r *region) bool { return slices.ContainsFunc(r.files, model) }) {
		notes = append(notes, "A model is judged by the word counts in its dictionary. Its vectors are not covered: training on several threads cannot be repeated.")
	}
	if rn.IDs == "" && rn.stats != nil && len(rn.stats.SourceIDs) > 0 {
		notes = append(notes, "This release was built with full lists of IDs that it may not share. With --ids, its maintainers can test it exactly.")
	}
	return notes
}

// hydrate fetches what the budget allows, and makes the replies the input.
func (rn *runner) hydrate(ctx context.Context) (err error) {
	lists := make([][]int64, len(rn.regions))
	for i, r := range rn.regions {
		lists[i] = r.ids
	}
	lookups, replies, err := rn.Hydrator.Fetch(ctx, lists)
	if err != nil {
		return err
	}
	for i, r := range rn.regions {
		r.result.Lookup = &lookups[i]
	}
	rn.Input, err = tweet.Find(replies, nil)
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
