package batch

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestEachCallsEveryNumberOnce(t *testing.T) {
	for _, n := range []int{0, 1, 3, 1000} {
		calls := make([]int, n)
		err := Each(t.Context(), n, 4, func(_ context.Context, i int) error {
			calls[i]++
			return nil
		})
		if err != nil || !slices.Equal(calls, slices.Repeat([]int{1}, n)) {
			t.Errorf("%d numbers: got the calls %v, and %v", n, calls, err)
		}
	}
}

func TestEachStopsAtTheFirstFailure(t *testing.T) {
	failure := errors.New("the disk is full")
	var calls [10]bool
	err := Each(t.Context(), len(calls), 2, func(ctx context.Context, i int) error {
		calls[i] = true
		if i == 1 {
			return failure
		}
		<-ctx.Done()
		return nil
	})
	if !errors.Is(err, failure) || slices.Contains(calls[2:], true) {
		t.Errorf("got the calls %v, and %v", calls, err)
	}
}
