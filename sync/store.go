package sync

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// file returns a replica's bytes as the store has them.
func (s *Syncer) file(r catalog.Replica) File {
	return File{Path: r.Path, Ref: r.Ref, Checksums: r.Checksums, Repair: r.State == catalog.Damaged,
		read: func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
			stored, err := s.Store.Open(ctx, r.Ref.Digest)
			if errors.Is(err, fault.NotFound) {
				err = fault.Mismatch.Errorf("%w", damageError{r.Ref})
			}
			if err != nil {
				return nil, err
			}
			return release.Cancellable(ctx, blob.Section(stored, offset, length)), nil
		}}
}

var errLost = fault.Mismatch.Errorf("the daemon's copy is damaged and no mirror has a sound one; " +
	"publish the file again in any release, or withdraw it")

// heal repairs a damaged blob from any mirror that has its bytes. The store
// verifies what it is given, so a bad copy replaces nothing.
func (s *Syncer) heal(ctx context.Context, d digest.Digest) error {
	_, err, _ := s.healing.Do(d.String(), func() (any, error) { return nil, s.healOnce(ctx, d) })
	return err
}

func (s *Syncer) healOnce(ctx context.Context, d digest.Digest) error {
	damaged, err := s.Catalog.Damaged(ctx, d)
	if err != nil || !damaged {
		return err
	}
	sources, err := s.sources(ctx, d)
	if err != nil {
		return err
	}
	failure, down := errLost, map[string]bool{}
	for _, from := range sources {
		if down[from.Name] {
			continue
		}
		err := s.fetch(ctx, from)
		if err == nil {
			s.Log.Info("repaired the store", "sha256", d, "from", from.Name)
			return s.Catalog.SetSound(ctx, d)
		}
		o, err := observeFailure(from.replica, err)
		if err != nil {
			down[from.Name] = true
			failure = fault.Mismatch.Errorf("the daemon's copy is damaged, and was not repaired from %s: %w", from.Name, err)
		} else if err := s.Catalog.SetReplicas(ctx, from.id, o.Replica); err != nil {
			return err
		}
	}
	return failure
}

// A source is a replica from which a blob might be repaired.
type source struct {
	target
	replica catalog.Replica
}

// sources lists the sound replicas before the others, which may have been put
// right by hand, and among each the local ones first.
func (s *Syncer) sources(ctx context.Context, d digest.Digest) (sources []source, _ error) {
	targets, err := s.targets(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, t := range targets {
		replicas, err := s.Catalog.Sources(ctx, t.id, d)
		if err != nil {
			return nil, err
		}
		for _, r := range where(replicas, func(r catalog.Replica) bool { return !r.Withdrawn }) {
			sources = append(sources, source{t, r})
		}
	}
	cost := func(from source) (cost int) {
		if !from.replica.State.Sound() {
			cost += 2
		}
		if !from.About(from.collection).Local {
			cost++
		}
		return cost
	}
	slices.SortStableFunc(sources, func(a, b source) int { return cost(a) - cost(b) })
	return sources, nil
}

// fetch copies a blob from a mirror into the store.
func (s *Syncer) fetch(ctx context.Context, from source) error {
	ref := from.replica.Ref
	r, err := from.Open(ctx, from.at(from.replica.Release), from.replica.Path)
	if err != nil {
		return err
	}
	defer r.Close()
	_, putErr := s.Store.Put(ctx, ref, 0, release.Cancellable(ctx, r))

	// A withdrawal made meanwhile has already emptied the store, and will not again.
	ctx = context.WithoutCancel(ctx)
	withdrawn, err := s.Catalog.Withdrawn(ctx, ref.Digest)
	if !withdrawn {
		return cmp.Or(putErr, err)
	}
	if err := s.Store.Remove(ctx, ref.Digest); err != nil {
		return err
	}
	return fault.Gone.Errorf("it has been withdrawn")
}
