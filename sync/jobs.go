package sync

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/riverqueue/river"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
)

// A job says only where to look. What is left to do is read from the catalog,
// so a job may be lost or repeated, and a chore queues one wherever work is
// waiting: for a new mirror, or after a daemon was killed.
const (
	lookEvery  = 5 * time.Second
	scrubQueue = "scrub"
	jobLimit   = 7 * 24 * time.Hour // after which River clears a killed daemon's job
)

type syncArgs struct {
	Mirror     string `json:"mirror"`
	Collection string `json:"collection"`
}

type scrubArgs struct{}

func (syncArgs) Kind() string  { return "sync" }
func (scrubArgs) Kind() string { return "scrub" }

// Each mirror has a queue of its own, so that one that is down delays no other.
func (a syncArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: "mirror_" + a.Mirror, MaxAttempts: 1}
}

func (scrubArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: scrubQueue, MaxAttempts: 1}
}

type worker[T river.JobArgs] struct {
	river.WorkerDefaults[T]
	work func(context.Context, T) error
}

func (w worker[T]) Work(ctx context.Context, job *river.Job[T]) error { return w.work(ctx, job.Args) }
func (worker[T]) Timeout(*river.Job[T]) time.Duration                 { return jobLimit }

// Register implements jobs.Service.
func (s *Syncer) Register(config *river.Config) {
	river.AddWorker(config.Workers, worker[syncArgs]{work: s.syncJob})
	river.AddWorker(config.Workers, worker[scrubArgs]{work: s.scheduledScrub})
	config.Queues[scrubQueue] = river.QueueConfig{MaxWorkers: 2}
	for _, m := range s.Mirrors {
		config.Queues[syncArgs{Mirror: m.Name}.InsertOpts().Queue] = river.QueueConfig{MaxWorkers: 3}
	}
}

// AfterChange implements jobs.Service.
func (s *Syncer) AfterChange(collection string) (queued []river.InsertManyParams) {
	for _, m := range s.Mirrors {
		queued = append(queued, river.InsertManyParams{Args: syncArgs{m.Name, collection}})
	}
	return queued
}

// Chores implements jobs.Service.
func (s *Syncer) Chores() []jobs.Chore {
	return []jobs.Chore{
		{Every: min(lookEvery, s.Schedule.Every), Do: s.enqueueWaiting, Warning: "cannot look for work on the mirrors"},
		{Every: time.Second, Do: s.continueCatchingUp},
	}
}

// enqueueWaiting queues a job for each mirror that is behind, and a scrub if one is due.
func (s *Syncer) enqueueWaiting(ctx context.Context) error {
	targets, err := s.targets(ctx, "")
	if err != nil {
		return err
	}
	if err := s.enqueue(ctx, targets); err != nil {
		return err
	}
	due, err := s.Catalog.ScrubDue(ctx, s.Schedule.Every)
	if err != nil || !due {
		return err
	}
	return s.Catalog.Enqueue(ctx, river.InsertManyParams{Args: scrubArgs{}})
}

// enqueue queues a job for each target that is behind and not pausing.
func (s *Syncer) enqueue(ctx context.Context, targets []target) error {
	var queued []river.InsertManyParams
	for _, t := range targets {
		standing, err := s.Catalog.Standing(ctx, t.id)
		if err != nil {
			return err
		}
		if standing.Behind && standing.Due {
			queued = append(queued, river.InsertManyParams{Args: syncArgs{t.Name, t.collection}})
		}
	}
	return s.Catalog.Enqueue(ctx, queued...)
}

// syncJob makes passes over a collection on a mirror until it is up to date, or has to pause after a failure.
func (s *Syncer) syncJob(ctx context.Context, args syncArgs) error {
	// A daemon works only the queues of its own mirrors, so the name is among them.
	i := slices.IndexFunc(s.Mirrors, func(m Named) bool { return m.Name == args.Mirror })
	if taken, err := s.takes(ctx, s.Mirrors[i], args.Collection); !taken {
		return err
	}
	t, err := s.target(ctx, s.Mirrors[i], args.Collection)
	if err != nil {
		return err
	}
	// The job of a change made during a pass finds the lease taken, and ends. So this one looks again after each pass.
	for {
		standing, err := s.Catalog.Standing(ctx, t.id)
		if err != nil {
			return err
		}
		if !standing.Behind || !standing.Due {
			return nil
		}
		wait, err := s.attempt(ctx, t)
		switch {
		case errors.Is(err, catalog.ErrLeased):
			return nil
		case ctx.Err() != nil:
			return river.JobSnooze(0) // for another daemon, or this one's next start
		case wait > 0:
			return river.JobSnooze(wait)
		case err != nil:
			return err
		}
	}
}

// attempt makes one pass over a mirror, and records its outcome. After a failure it says how long to wait.
func (s *Syncer) attempt(ctx context.Context, t target) (wait time.Duration, err error) {
	err = s.Catalog.WithMirror(ctx, t.id, func(ctx context.Context) error {
		p := newPass(s, t)
		failure := p.run(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if failure == nil {
			return s.Catalog.ClearFailure(ctx, t.id)
		}
		standing, err := s.Catalog.Standing(ctx, t.id)
		if err != nil {
			return err
		}
		if p.advanced {
			standing.Failures = 0
		}
		wait = retryPause(failure, standing.Failures)
		s.Log.Warn("mirror is behind", "mirror", t.Name, "collection", t.collection, "error", failure, "retry_in", wait)
		return errors.Join(failure, s.Catalog.SetFailure(ctx, t.id, failure, standing.Failures+1, wait))
	})
	return wait, err
}

// retryPause doubles with each failure: up to a minute for an outage, and up to
// a quarter of an hour for what a person has to put right.
func retryPause(failure error, earlier int) time.Duration {
	if asked, ok := errors.AsType[*backoff.RetryAfterError](failure); ok {
		return max(asked.Duration, time.Second)
	}
	if fault.Of(failure) == fault.Unavailable {
		return min(time.Second<<min(earlier, 10), time.Minute)
	}
	return min(5*time.Second<<min(earlier, 10), 15*time.Minute)
}
