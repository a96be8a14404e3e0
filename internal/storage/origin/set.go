package origin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/release"
)

// retryFor is how long a Set goes on trying origins that all fail.
const retryFor = 10 * time.Second

// A Set is the origins of one collection, best first: one that fails goes to
// the back. It is safe for concurrent use.
type Set struct {
	// PassedOver, if set, is told the first failure of each origin that others stand in for.
	PassedOver func(error)

	mu      sync.Mutex
	origins []Origin
	told    map[Origin]bool
	buffers chan []byte // bounds the requests under way, and their memory

	transferred pack.Counter
	impatient   atomic.Bool // see StopRetrying
}

// NewSet returns a set that prefers origins in this order.
func NewSet(origins ...Origin) *Set {
	s := &Set{origins: slices.Clone(origins), told: map[Origin]bool{}, buffers: make(chan []byte, connections)}
	for range connections {
		s.buffers <- nil
	}
	return s
}

// Add puts an origin behind the others.
func (s *Set) Add(o Origin) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.origins = append(s.origins, o)
}

func (s *Set) ranked() []Origin {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.origins)
}

func (s *Set) demote(o Origin, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.origins = append(slices.DeleteFunc(s.origins, func(other Origin) bool { return other == o }), o)
	if len(s.origins) > 1 && s.PassedOver != nil && !s.told[o] {
		s.told[o] = true
		s.PassedOver(cause)
	}
}

// First calls do with each origin until one succeeds, and otherwise returns all their errors.
func (s *Set) First(ctx context.Context, do func(Origin) error) error {
	var failures []error
	for _, o := range s.ranked() {
		err := do(o)
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if local, ok := errors.AsType[localError](err); ok {
			return local
		}
		failures = append(failures, fmt.Errorf("%s: %w", o, err))
		s.demote(o, failures[len(failures)-1])
	}
	return errors.Join(failures...)
}

// A localError is no origin's fault, so no other is tried.
type localError struct{ error }

func (e localError) Unwrap() error { return e.error }

// StopRetrying makes Try ask each origin only once from now on.
func (s *Set) StopRetrying() { s.impatient.Store(true) }

// Reachable reports whether some origin gives the collection's index just now.
func (s *Set) Reachable(ctx context.Context) bool {
	return slices.ContainsFunc(s.ranked(), func(o Origin) bool {
		body, err := o.Open(ctx, "", release.IndexFile, Range{})
		return err == nil && body.Close() == nil
	})
}

// Try is First, again and again for a while if some failure may pass.
func (s *Set) Try(ctx context.Context, do func(Origin) error) error {
	if s.impatient.Load() {
		return s.First(ctx, do)
	}
	return fault.Retry(ctx, func() error { return s.First(ctx, do) }, backoff.WithMaxElapsedTime(retryFor), fault.ShortPauses())
}
