package sync

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// fetchExpected finds the bytes of releases that were taken in: in the store, or
// else on a mirror. It goes on past a failure, and returns the first.
func (s *Syncer) fetchExpected(ctx context.Context) error {
	expected, err := s.Catalog.ExpectedBlobs(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(filesAtOnce)
	for _, e := range expected {
		group.Go(func() error {
			_, err, _ := s.healing.Do(e.Digest.String(), func() (any, error) { return nil, s.find(ctx, e) })
			if err != nil {
				return fmt.Errorf("%s: %w", Place{e.Collection, e.Release}.Key(e.Path), err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (s *Syncer) find(ctx context.Context, e catalog.Expected) error {
	err := s.measure(ctx, e.Ref)
	if problemOf(err) == "" {
		return err
	}
	targets, err := s.targets(ctx, e.Collection)
	if err != nil {
		return err
	}
	var outage error
	for _, t := range targets {
		err := s.fetch(ctx, source{t, catalog.Replica{Release: e.Release, Path: e.Path, Ref: e.Ref}})
		if err == nil {
			return s.measure(ctx, e.Ref)
		}
		if problemOf(err) == "" {
			outage = err
		}
	}
	return cmp.Or(outage, fault.Mismatch.Errorf("neither the store nor any mirror has a sound copy; publish the file again, or withdraw it"))
}

// measure verifies a blob in the store, and records the checksums that mirrors are sent.
func (s *Syncer) measure(ctx context.Context, ref digest.Ref) error {
	stored, err := s.Store.Open(ctx, ref.Digest)
	if err != nil {
		return err
	}
	var sums blob.Checksums
	summed := readCloser{io.TeeReader(release.Cancellable(ctx, stored), &sums), stored}
	if err := new(meter).verify(summed, ref); err != nil {
		return err
	}
	return s.Catalog.SetMeasured(ctx, ref.Digest, sums)
}
