package sync

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

func (c *scrub) examineStore(ctx context.Context) error {
	// The rows come first: a blob is in the store before a row names it.
	blobs, err := c.Catalog.Blobs(ctx, c.collection)
	if err != nil {
		return err
	}
	held := map[digest.Digest]blob.Entry{}
	for entry, err := range c.Store.List(ctx) {
		if err != nil {
			return err
		}
		if !entry.Unfinished {
			held[entry.Digest] = entry
		}
	}
	c.note(len(blobs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	left := c.share
	for _, b := range blobs {
		entry, ok := held[b.Digest]
		suspect := !ok || b.Damaged || entry.Size != b.Size || entry.Modified.After(b.Read)
		if suspect || left > 0 {
			left -= b.Size
			group.Go(func() error { return c.readBlob(ctx, b.Ref) })
		}
	}
	return group.Wait()
}

func (c *scrub) readBlob(ctx context.Context, ref digest.Ref) error {
	stored, err := c.Store.Open(ctx, ref.Digest)
	if err == nil {
		err = c.meter.verify(release.Cancellable(ctx, stored), ref)
	}
	if err == nil {
		return c.Catalog.SetSound(ctx, ref.Digest)
	}
	problem := problemOf(err)
	if problem == "" {
		return err
	}
	c.mu.Lock()
	c.blobs[ref.Digest] = problem
	c.mu.Unlock()
	return c.Catalog.SetDamaged(ctx, ref.Digest)
}

func (c *scrub) repairStore(ctx context.Context) error {
	files, err := c.Catalog.DamagedFiles(ctx, c.collection)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(filesAtOnce)
	for d, file := range files {
		group.Go(func() error {
			err := c.heal(ctx, d)
			if err != nil {
				c.fail(api.Store, fmt.Errorf("%s/%s: %w", file.Release, file.Path, err))
			}
			c.note(0, api.Damage{Where: api.Store, Holder: api.Holder(file), Problem: cmp.Or(c.blobs[d], wrongBytes), Repaired: err == nil})
			return nil
		})
	}
	return group.Wait()
}
