package turns

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
)

func TestCallersTakeTurnsAndMayLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := NewQueue(1, 2)
		finish := make(chan struct{})
		var started []string
		call := func(ctx context.Context, name string) chan error {
			result := make(chan error, 1)
			go func() {
				result <- queue.Do(ctx, func() error {
					started = append(started, name)
					<-finish
					return nil
				})
			}()
			synctest.Wait()
			return result
		}

		impatient, leave := context.WithCancel(t.Context())
		call(t.Context(), "first")
		left := call(impatient, "impatient")
		call(t.Context(), "second")
		if err := <-call(t.Context(), "one too many"); !errors.Is(err, ErrFull) {
			t.Errorf("a full queue gave %v", err)
		}
		leave()
		if err := <-left; !errors.Is(err, context.Canceled) {
			t.Errorf("a caller who left got %v", err)
		}
		last := call(t.Context(), "third")
		if len(started) != 1 {
			t.Errorf("%q work at once", started)
		}
		close(finish)
		if err := <-last; err != nil || !slices.Equal(started, []string{"first", "second", "third"}) {
			t.Errorf("got %v after %q", err, started)
		}
	})
}
