package sync

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	stdsync "sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// filesAtOnce is how many files are sent to one mirror, or read from it, side by side.
const filesAtOnce = 4

// A Syncer keeps a daemon's mirrors up to date, and repairs them and its store.
// Any number of daemons
// with the same mirrors may run one on the same catalog.
type Syncer struct {
	Catalog  *catalog.Catalog
	Store    blob.Store
	History  History
	Mirrors  []Named
	Schedule Schedule
	Log      *slog.Logger

	ids        stdsync.Map        // of catalog.MirrorID, by syncArgs
	surveys    stdsync.Map        // of *survey, by catalog.MirrorID
	healing    singleflight.Group // by digest, so that a blob is fetched once
	catchingUp catchUpState
}

// Named is a mirror with the name that the settings give it.
type Named struct {
	Name string
	Mirror
	// Suits reports whether a collection, as it is defined today, belongs there. If it is nil, all do.
	Suits func(*collection.Collection) bool
	// Only names the collections that it may hold. If it is empty, those are all that are public.
	Only []string
}

// MayHold reports whether the settings let a collection go to the mirror. A private one
// may go only to a mirror that is not public, and that names it.
func (m Named) MayHold(collection string, private bool) bool {
	named := slices.Contains(m.Only, collection)
	if private {
		return named && !m.About(collection).Public
	}
	return named || len(m.Only) == 0
}

// takes reports whether a collection goes to a mirror. One that has been sent there
// stays, whatever its definition becomes, so that withdrawals still reach its files.
func (s *Syncer) takes(ctx context.Context, m Named, name string) (bool, error) {
	private, err := s.Catalog.Private(ctx, name)
	if err != nil || !m.MayHold(name, private) {
		return false, err
	}
	if m.Suits == nil {
		return true, nil
	}
	definition, err := s.Catalog.Collection(ctx, name)
	if errors.Is(err, fault.NotFound) {
		definition, err = &collection.Collection{Name: name}, nil
	}
	if err != nil {
		return false, err
	}
	if m.Suits(definition) {
		return true, nil
	}
	sent, err := s.Catalog.SentTo(ctx, m.Name)
	return slices.Contains(sent, name), err
}

// mirrorsOf returns the mirrors that a collection goes to.
func (s *Syncer) mirrorsOf(ctx context.Context, collection string) (mirrors []Named, _ error) {
	for _, m := range s.Mirrors {
		taken, err := s.takes(ctx, m, collection)
		if err != nil {
			return nil, err
		}
		if taken {
			mirrors = append(mirrors, m)
		}
	}
	return mirrors, nil
}

// A Schedule says how often the daemon scrubs by itself, and how many bytes it
// then reads from the store and from each collection on each mirror.
type Schedule struct {
	Every time.Duration
	Share int64
}

// A target is one collection on one mirror.
type target struct {
	Named
	id         catalog.MirrorID
	collection string
}

func (t target) at(release string) Place { return Place{t.collection, release} }

func (s *Syncer) target(ctx context.Context, m Named, collection string) (target, error) {
	key := syncArgs{m.Name, collection}
	if id, ok := s.ids.Load(key); ok {
		return target{m, id.(catalog.MirrorID), collection}, nil
	}
	id, err := s.Catalog.Mirror(ctx, collection, m.About(collection).Location, m.Name)
	if err == nil {
		s.ids.Store(key, id)
	}
	return target{m, id, collection}, err
}

// targets pairs a collection with each of its mirrors. Given "", it does so for each collection that has a release.
func (s *Syncer) targets(ctx context.Context, only string) (targets []target, _ error) {
	collections, err := s.Catalog.Indexed(ctx)
	if err != nil {
		return nil, err
	}
	if slices.Contains(collections, only) {
		collections = []string{only}
	} else if only != "" {
		// A misspelt name must not pass for a collection with nothing to do.
		if err := release.ValidateName("collection", only); err != nil {
			return nil, err
		}
		_, err := s.Catalog.Collection(ctx, only)
		return nil, err
	}
	for _, collection := range collections {
		mirrors, err := s.mirrorsOf(ctx, collection)
		if err != nil {
			return nil, err
		}
		for _, m := range mirrors {
			t, err := s.target(ctx, m, collection)
			if err != nil {
				return nil, err
			}
			targets = append(targets, t)
		}
	}
	return targets, nil
}
