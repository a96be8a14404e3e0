// Package jobs holds what the daemon's background work has in common.
//
// Work that follows a change is a River job, queued in that change's transaction.
// Work that comes round again is a Chore.
package jobs

import (
	"context"
	"time"

	"github.com/riverqueue/river"
)

// A Service is one kind of background work.
type Service interface {
	// Register adds the service's workers and queues.
	Register(*river.Config)
	// AfterChange lists the jobs to queue in the transaction that changes a
	// collection's index: a publish, alias, yank, withdrawal or new key.
	AfterChange(collection string) []river.InsertManyParams
	// Chores lists the service's periodic work.
	Chores() []Chore
}

// A Chore is periodic work. Every daemon does every chore, since River's own periodic
// jobs would stop with a killed leader until the next election. So a chore must be
// harmless to repeat, and leaves what only one daemon may do to a job that takes a lease.
type Chore struct {
	Every   time.Duration
	Do      func(context.Context) error
	Warning string // what the log says if Do returns an error
}

// Run does the chore at once, and then at its interval until ctx ends.
// It reports a failure unless the round before failed too.
func (c Chore) Run(ctx context.Context, report func(error)) {
	var failing bool
	round := func() {
		err := c.Do(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			report(err)
		}
		failing = err != nil
	}
	round()
	Repeat(ctx, c.Every, round)
}

// Repeat waits for the interval and calls do, over and over until ctx ends.
func Repeat(ctx context.Context, interval time.Duration, do func()) {
	for Pause(ctx, interval) == nil {
		do()
	}
}

// Pause waits, unless ctx ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
