package publisher

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/client/api"
)

// Sweep gives up the drafts that have lain untouched for idle, and removes the
// blobs and unfinished uploads that no release or draft needs.
func (p *Publisher) Sweep(ctx context.Context, idle time.Duration) (swept api.Swept, err error) {
	if swept.Drafts, err = p.Catalog.RemoveIdleDrafts(ctx, idle); err != nil {
		return swept, err
	}
	sizes := map[digest.Digest]int64{}
	var unfinished []digest.Digest
	for entry, err := range p.Store.List(ctx) {
		if err != nil {
			return swept, err
		}
		sizes[entry.Digest] += entry.Size
		if entry.Unfinished {
			unfinished = append(unfinished, entry.Digest)
		}
	}
	unneeded, err := p.Catalog.Unneeded(ctx, slices.Collect(maps.Keys(sizes)))
	if err != nil {
		return swept, err
	}
	for _, d := range unneeded {
		err := p.Catalog.Sweep(ctx, d, func() error {
			swept.Blobs, swept.Bytes = swept.Blobs+1, swept.Bytes+sizes[d]
			return p.Store.Remove(ctx, d)
		})
		if err != nil {
			return swept, err
		}
	}
	// When two send the same bytes and one is cut off, nobody comes back for its upload.
	stored, err := p.Catalog.Stored(ctx, unfinished)
	if err != nil {
		return swept, err
	}
	for ref := range stored {
		if err := p.Store.Abandon(ctx, ref.Digest); err != nil {
			return swept, err
		}
	}
	return swept, p.Catalog.Audit(ctx, "gc", "blob store", fmt.Sprintf("%d drafts, %d blobs, %d bytes", swept.Drafts, swept.Blobs, swept.Bytes))
}
