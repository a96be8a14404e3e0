package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"
	stdsync "sync"
	"time"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// A History makes the changes to a collection's index that mirrors call for.
type History interface {
	// TakeIn brings into the catalog what a mirror's index knows and it does not.
	TakeIn(ctx context.Context, x *signing.Index, mirror string, read func(release, path string) ([]byte, error)) error
	// SignPart signs an index of only some releases, or returns nil if it would add nothing to the one shown.
	SignPart(ctx context.Context, collection string, holds func(release string) bool, shown *signing.Index) (*signing.Index, error)
}

const (
	// surveyPatience is how long a mirror that does not answer delays the daemon's start.
	surveyPatience = 5 * time.Second
	// fetchPatience is how long the bytes of releases that were taken in delay it.
	fetchPatience = 20 * time.Second
)

// CatchUp takes in what the mirrors know and the catalog does not. Call it before
// the daemon serves. The mirrors that do not answer are asked again in the background.
func (s *Syncer) CatchUp(ctx context.Context) {
	s.catchingUp.unsurveyed = s.survey(ctx, s.Mirrors, surveyPatience)
	ctx, cancel := context.WithTimeout(ctx, fetchPatience)
	defer cancel()
	_ = s.fetchExpected(ctx) // continueCatchingUp tries again, and reports
}

// catchUpState is what CatchUp leaves to be done in the background.
type catchUpState struct {
	unsurveyed []Named // the mirrors that may know more than the catalog
	failures   int     // in a row
	nextTry    time.Time
}

// continueCatchingUp asks again the mirrors that were down at the start, and fetches the bytes
// of releases that were taken in. It logs its own failures, and pauses longer after each.
func (s *Syncer) continueCatchingUp(ctx context.Context) error {
	state := &s.catchingUp
	if time.Now().Before(state.nextTry) {
		return nil
	}
	state.unsurveyed = s.survey(ctx, state.unsurveyed, time.Minute)
	err := s.fetchExpected(ctx)
	if err == nil || ctx.Err() != nil || catalog.Unreachable(err) {
		state.failures = 0
		state.nextTry = time.Now().Add(lookEvery)
		return nil
	}
	wait := retryPause(err, state.failures)
	state.failures++
	state.nextTry = time.Now().Add(wait)
	s.Log.Warn("a release that was taken in is not whole", "error", err, "retry_in", wait)
	return nil
}

// survey takes in the indexes of some mirrors. It returns those to ask again: the ones
// that could not be read in time, or whose index could not be taken in just now.
func (s *Syncer) survey(ctx context.Context, mirrors []Named, patience time.Duration) (failed []Named) {
	reading, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, failures := make([][]holding, len(mirrors)), make([]error, len(mirrors))
	var readers stdsync.WaitGroup
	for i, m := range mirrors {
		readers.Go(func() { found[i], failures[i] = s.holdings(reading, m) })
	}
	readers.Wait()

	// The latest index comes first, since the others then have nothing to add.
	holdings := slices.Concat(found...)
	slices.SortStableFunc(holdings, func(a, b holding) int { return a.compareAge(b.shownIndex) })
	again := map[string]bool{}
	for _, h := range holdings {
		err := s.takeIn(ctx, h.shownIndex)
		if err != nil {
			s.Log.Warn("a mirror's history was not taken in", "mirror", h.Name, "collection", h.collection, "error", err)
		}
		if err != nil && !errors.Is(err, fault.Conflict) {
			again[h.Name] = true
		}
		if err := s.recheckUnlessCurrent(ctx, h); err != nil {
			again[h.Name] = true
		}
	}
	for i, m := range mirrors {
		if failures[i] != nil || again[m.Name] {
			failed = append(failed, m)
		}
	}
	return failed
}

// holdings reads the collections on a mirror that are this catalog's, whether or not it knows them.
func (s *Syncer) holdings(ctx context.Context, m Named) (found []holding, _ error) {
	collections, err := s.collectionsOn(ctx, m)
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, collection := range collections {
		if taken, err := s.takes(ctx, m, collection); !taken {
			failures = append(failures, err)
			continue
		}
		t, err := s.target(ctx, m, collection)
		if err != nil {
			return found, err
		}
		h, err := s.readHolding(ctx, t)
		if errors.Is(err, fault.Conflict) {
			err = s.Catalog.SetShown(ctx, t.id, 0) // so that a pass says why
		} else if err == nil {
			found = append(found, h)
		}
		failures = append(failures, err)
	}
	return found, errors.Join(failures...)
}

// collectionsOn names the collections that a mirror has been sent, or may have been since the catalog's dump.
func (s *Syncer) collectionsOn(ctx context.Context, m Named) ([]string, error) {
	names, err := m.Collections(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		names, err = s.Catalog.DefinedCollections(ctx)
	}
	if err != nil {
		return nil, err
	}
	sent, err := s.Catalog.SentTo(ctx, m.Name)
	names = slices.DeleteFunc(slices.Concat(names, sent), func(name string) bool { return release.ValidateName("collection", name) != nil })
	slices.Sort(names)
	return slices.Compact(names), err
}

// recheckUnlessCurrent has a pass made over a mirror that lacks the catalog's mark or its index.
func (s *Syncer) recheckUnlessCurrent(ctx context.Context, h holding) error {
	index, err := s.Catalog.Index(ctx, h.collection)
	if errors.Is(err, fault.NotFound) {
		return nil
	}
	if err == nil && h.ours && h.is(index) {
		return nil
	}
	return s.Catalog.SetShown(ctx, h.id, 0)
}

// takeIn adds to the catalog what a mirror's index knows, and fails if any of it is then lacking.
// After the loss of a daemon, that index may be the only record of it.
func (s *Syncer) takeIn(ctx context.Context, shown shownIndex) error {
	theirs := shown.verified()
	if theirs == nil {
		return nil
	}
	location := shown.About(shown.collection).Location
	err := s.History.TakeIn(ctx, theirs, shown.Name, func(release, path string) ([]byte, error) {
		return origin.ReadAll(shown.Open(ctx, shown.at(release), path))
	})
	if err != nil {
		return fmt.Errorf("%s is ahead of this daemon, so nothing is written to it: %w", location, err)
	}
	ours, err := s.Catalog.Index(ctx, shown.collection)
	if err != nil {
		return err
	}
	if what := ours.Lacks(theirs.Index); what != "" {
		return fault.Conflict.Errorf("%s holds %s that this daemon's index lacks, so nothing is written to it; "+
			"if the daemon cannot sign, `acervo key import` its key", location, what)
	}
	return nil
}
