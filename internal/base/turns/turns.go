// Package turns bounds work that anyone may ask for, so that a crowd of callers
// cannot take the processor and memory that the rest of a program needs.
package turns

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// ErrFull refuses a caller for whom there is no room to wait.
var ErrFull = fault.Unavailable.Errorf("too many requests like this one are waiting; try again in a moment")

// A Queue lets a few callers work at once, in the order in which they came, and
// a limited number wait. It is safe for concurrent use.
type Queue struct {
	working  *semaphore.Weighted
	admitted *semaphore.Weighted // those working and those waiting
}

// NewQueue returns a queue with room for so many callers.
func NewQueue(working, waiting int) *Queue {
	return &Queue{
		working:  semaphore.NewWeighted(int64(working)),
		admitted: semaphore.NewWeighted(int64(working + waiting)),
	}
}

// Do calls work when its turn comes. If ctx ends first, work is never called;
// once called, work must watch ctx itself.
//
// Work holds its turn until it returns, so it should not wait for its caller:
// read a request before Do, and send the reply after it.
func (q *Queue) Do(ctx context.Context, work func() error) error {
	if !q.admitted.TryAcquire(1) {
		return ErrFull
	}
	defer q.admitted.Release(1)

	if err := q.working.Acquire(ctx, 1); err != nil {
		return err
	}
	defer q.working.Release(1)
	return work()
}
