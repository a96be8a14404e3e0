package sync

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/client/api"
)

// patience is how many passes in a row may achieve nothing in an outage before
// someone who waits is told. The daemon goes on trying.
const patience = 3

// Progress lets one goroutine follow the work of another. The zero value is ready.
type Progress struct {
	read atomic.Pointer[func() []api.Progress]
}

func (p *Progress) watch(read func() []api.Progress) { p.read.Store(&read) }

// Now returns how far the work has come.
func (p *Progress) Now() []api.Progress {
	if read := p.read.Load(); read != nil {
		return (*read)()
	}
	return nil
}

// Sync starts work at once on the mirrors that are behind, even those pausing
// after a failure. If asked, it waits until each is complete or has failed.
func (s *Syncer) Sync(ctx context.Context, request api.Sync, progress *Progress) ([]api.Mirror, error) {
	targets, err := s.start(ctx, request.Collection)
	if err == nil && request.Wait {
		err = s.await(ctx, targets, progress, func(target) (bool, error) { return false, nil })
	}
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, targets, request.Releases)
}

// start ends the pauses of a collection's mirrors or, given "", of all, and queues their work.
func (s *Syncer) start(ctx context.Context, collection string) ([]target, error) {
	targets, err := s.targets(ctx, collection)
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		if err := s.Catalog.ClearFailure(ctx, t.id); err != nil {
			return nil, err
		}
	}
	return targets, s.enqueue(ctx, targets)
}

// hasFailed reports whether waiting longer for a mirror is useless: its outage
// has lasted, or its failure is one that a person has to put right.
func hasFailed(standing catalog.Standing) bool {
	if fault.Named(standing.ErrorClass) == fault.Unavailable {
		return standing.Failures >= patience
	}
	return standing.Failures > 0
}

// await returns when each target is up to date, has failed, or has done enough.
func (s *Syncer) await(ctx context.Context, targets []target, progress *Progress, enough func(target) (bool, error)) error {
	totals := make([]int64, len(targets))
	settled := make([]bool, len(targets))
	for start := time.Now(); ; {
		asked := time.Now()
		var bars []api.Progress
		for i, t := range targets {
			if settled[i] {
				continue
			}
			standing, err := s.Catalog.Standing(ctx, t.id)
			if err != nil {
				return err
			}
			done, err := enough(t)
			if err != nil {
				return err
			}
			settled[i] = done || !standing.Behind || hasFailed(standing)
			totals[i] = max(totals[i], standing.BytesLeft)
			bars = append(bars, api.Progress{Label: t.Name + " " + t.collection, Done: totals[i] - standing.BytesLeft, Total: totals[i]})
		}
		progress.watch(func() []api.Progress { return bars })
		if !slices.Contains(settled, false) {
			return nil
		}
		// A hundredth of the time so far adds little to any wait, and little load to a long one.
		// Where asking is itself slow, as about very many files, it gets only a quarter of the time.
		pause := max(20*time.Millisecond+time.Since(start)/100, 3*time.Since(asked))
		if err := jobs.Pause(ctx, min(pause, time.Second)); err != nil {
			return err
		}
	}
}
