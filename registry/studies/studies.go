// Package studies computes comparisons of regions in the background, and keeps
// them in the catalog under the digests of their inputs.
//
// A study starts when it is first asked for or, for a collection's latest
// release, once publishing has been quiet for a while. It runs in a process of
// its own at a low priority, so that the daemon never holds a model, downloads
// and mirroring come first, and running out of memory ends only the study.
package studies

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/research/compare"
)

// Vocabularies take seconds, and must not wait behind word vectors.
const (
	vocabularyQueue = "compare-vocabularies"
	vectorQueue     = "compare-vectors"
)

// quiet is how long publishing must have paused before studies start unasked.
const quiet = 15 * time.Minute

// A Service is a jobs.Service.
type Service struct {
	Catalog *catalog.Catalog
	URL     string // of this daemon, from which a study's process reads its inputs
	Token   string // with which it reads them
	Log     *slog.Logger
}

// Of returns the comparisons of a release's artifacts that are not withdrawn.
// Asking for one that is not there starts it, and gives compare.ErrPending.
func (s *Service) Of(r *catalog.Release, x *signing.Index) compare.Stored {
	findParts := func(ctx context.Context, plan compare.Plan, from ...string) ([]compare.Part, error) {
		found, err := s.Catalog.StudyParts(ctx, plan.Key(), from...)
		if errors.Is(err, catalog.ErrNoStudy) {
			if err := s.Catalog.Enqueue(ctx, jobFor(r, plan)); err != nil {
				return nil, err
			}
			return nil, compare.ErrPending
		}
		parts := make([]compare.Part, len(found))
		for i, part := range found {
			parts[i] = compare.Part(part)
		}
		return parts, err
	}
	return compare.Stored{Source: listingOf(r, x), FindParts: findParts}
}

func studyOf(plan compare.Plan) catalog.Study {
	study := catalog.Study{Key: plan.Key(), Inputs: make([]digest.Digest, len(plan.Inputs))}
	for i, a := range plan.Inputs {
		study.Inputs[i] = a.Digest
	}
	return study
}

type studyJob struct {
	Collection string        `json:"collection"`
	Release    string        `json:"release"`
	Study      compare.Study `json:"study"`
	Key        digest.Digest `json:"key"`
}

func jobFor(r *catalog.Release, plan compare.Plan) river.InsertManyParams {
	return river.InsertManyParams{Args: studyJob{r.Collection, r.Release, plan.Study, plan.Key()}}
}

// plan returns false if an input was withdrawn, or acervo upgraded, since the job was queued.
func (j studyJob) plan(source release.Source) (compare.Plan, bool) {
	plan, err := j.Study.Plan(source)
	return plan, err == nil && plan.Key() == j.Key
}

func (studyJob) Kind() string { return "study" }

// InsertOpts lets the same job in again after a while, since the earlier one may
// have died with its daemon. One that finds its study done or under way does nothing.
func (j studyJob) InsertOpts() river.InsertOpts {
	opts := river.InsertOpts{Queue: vectorQueue, MaxAttempts: 3, UniqueOpts: river.UniqueOpts{ByArgs: true, ByPeriod: 20 * time.Second}}
	switch j.Study.Method {
	case compare.Lexical:
		opts.Queue = vocabularyQueue
	case compare.Clouds:
		opts.Priority = 2
	}
	return opts
}

// A refreshJob follows each change of a collection.
type refreshJob struct {
	Collection string `json:"collection"`
}

// Kind is stored with queued jobs, so it cannot follow the type's name.
func (refreshJob) Kind() string                 { return "tend-studies" }
func (refreshJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: vocabularyQueue} }

// Register implements jobs.Service.
func (s *Service) Register(config *river.Config) {
	config.Queues[vocabularyQueue] = river.QueueConfig{MaxWorkers: 1}
	config.Queues[vectorQueue] = river.QueueConfig{MaxWorkers: 1}
	river.AddWorker(config.Workers, &studyWorker{Service: s})
	river.AddWorker(config.Workers, river.WorkFunc(s.refresh))
}

// AfterChange implements jobs.Service.
func (s *Service) AfterChange(collection string) []river.InsertManyParams {
	return []river.InsertManyParams{{Args: refreshJob{collection}}}
}

// Chores implements jobs.Service. A study starts only when it is asked for, or after a change.
func (*Service) Chores() []jobs.Chore { return nil }

// refresh removes the studies that read a file which has since been withdrawn.
// Once publishing has paused, it starts those that the latest release's pages need first.
func (s *Service) refresh(ctx context.Context, job *river.Job[refreshJob]) error {
	if err := s.Catalog.RemoveWithdrawnStudies(ctx); err != nil {
		return err
	}
	busy, err := s.Catalog.PublishedWithin(ctx, quiet)
	if err != nil {
		return err
	}
	if busy {
		return river.JobSnooze(quiet)
	}
	r, x, err := s.Catalog.Resolve(ctx, job.Args.Collection, release.Latest)
	if errors.Is(err, fault.NotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	var studies []river.InsertManyParams
	for _, method := range []compare.Method{compare.Lexical, compare.Semantic} {
		if plan, err := (compare.Study{Method: method}).Plan(listingOf(r, x)); err == nil {
			studies = append(studies, jobFor(r, plan))
		}
	}
	return s.Catalog.Enqueue(ctx, studies...)
}

type studyWorker struct {
	river.WorkerDefaults[studyJob]
	*Service
}

func (*studyWorker) Timeout(*river.Job[studyJob]) time.Duration { return 24 * time.Hour }

func (w *studyWorker) Work(ctx context.Context, job *river.Job[studyJob]) error {
	x, err := w.Catalog.IndexWithCandidates(ctx, job.Args.Collection)
	if err != nil {
		return err
	}
	r, err := w.Catalog.ReleaseIn(ctx, x, job.Args.Release)
	if err != nil {
		return err
	}
	plan, current := job.Args.plan(listingOf(r, x))
	if !current {
		return nil
	}
	c := w.Catalog
	return c.AloneOnStudy(ctx, plan.Key(), func(ctx context.Context) error {
		if _, err := c.StudyParts(ctx, plan.Key()); !errors.Is(err, catalog.ErrNoStudy) {
			return nil
		}
		start, log := time.Now(), w.Log.With("collection", r.Collection, "release", r.Release, "method", plan.Method, "dim", plan.Dim, "region", plan.Region)
		err := run(ctx, order{w.URL, w.Token, job.Args}, func(next func() (catalog.StudyPart, error)) error {
			return c.AddStudy(ctx, studyOf(plan), next)
		})
		if err == nil {
			log.Info("compared", "took", time.Since(start))
			return c.RemoveWithdrawnStudies(ctx) // an input may have gone meanwhile
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		log.Warn("comparison failed", "error", err)
		if class := fault.Of(err); class != fault.Invalid && class != fault.Rejected {
			err = fault.Unavailable.Errorf("the daemon could not finish this comparison; its log has the cause, and it can be asked again in ten minutes")
		}
		return c.FailStudy(ctx, studyOf(plan), err)
	})
}

// A listing is a release.Source that only lists, so that no request can read a model.
type listing struct {
	definition *collection.Collection
	artifacts  []release.Artifact
}

func listingOf(r *catalog.Release, x *signing.Index) listing {
	return listing{r.Definition, render.Published{Manifest: r.Manifest, Index: x.Index}.Offered()}
}

func (l listing) Collection() *collection.Collection { return l.definition }
func (l listing) Artifacts() []release.Artifact      { return l.artifacts }

func (listing) Open(context.Context, release.Artifact) (release.File, error) {
	return nil, errors.ErrUnsupported
}
