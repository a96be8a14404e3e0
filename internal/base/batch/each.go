package batch

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls do for each number below n, in order and on a few goroutines, until a call fails.
// Among many small files, a goroutine for each would spend a tenth of the time growing its stack.
func Each(ctx context.Context, n, goroutines int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var started atomic.Int64
	for range min(n, goroutines) {
		group.Go(func() error {
			for {
				i := int(started.Add(1)) - 1
				if i >= n {
					return nil
				}
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(ctx, i); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}
