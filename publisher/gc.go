package publisher

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// Sweep gives up the drafts that have lain untouched for idle, and removes the
// blobs and unfinished uploads that drafts brought and nothing needs. Bytes that
// the catalog has never heard of may mean that the catalog is wrong, so it only counts them.
func (p *Publisher) Sweep(ctx context.Context, idle time.Duration) (swept api.Swept, err error) {
	if swept.Drafts, err = p.Catalog.RemoveIdleDrafts(ctx, idle); err != nil {
		return swept, err
	}
	sizes, unfinished, err := p.listStore(ctx)
	if err != nil {
		return swept, err
	}
	held := slices.Collect(maps.Keys(sizes))
	unknown, err := p.Catalog.Unknown(ctx, held)
	if err != nil {
		return swept, err
	}
	for _, d := range unknown {
		swept.UnknownBlobs++
		swept.UnknownBytes += sizes[d]
	}
	spared, err := p.filesOfUnknownReleases(ctx, unknown)
	if err != nil {
		return swept, err
	}
	unneeded, err := p.Catalog.Unneeded(ctx, slices.DeleteFunc(held, func(d digest.Digest) bool { return spared[d] }))
	if err != nil {
		return swept, err
	}
	for _, d := range unneeded {
		err := p.Catalog.Sweep(ctx, d, func() error {
			swept.Blobs++
			swept.Bytes += sizes[d]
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

// listStore returns the bytes that the store holds for each digest, and the digests of its unfinished uploads.
func (p *Publisher) listStore(ctx context.Context) (sizes map[digest.Digest]int64, unfinished []digest.Digest, _ error) {
	sizes = map[digest.Digest]int64{}
	for entry, err := range p.Store.List(ctx) {
		if err != nil {
			return nil, nil, err
		}
		sizes[entry.Digest] += entry.Size
		if entry.Unfinished {
			unfinished = append(unfinished, entry.Digest)
		}
	}
	return sizes, unfinished, nil
}

// filesOfUnknownReleases returns what any SHA256SUMS among the unknown blobs
// lists. What is a draft in an old dump may have become that release since.
func (p *Publisher) filesOfUnknownReleases(ctx context.Context, unknown []digest.Digest) (map[digest.Digest]bool, error) {
	listed := map[digest.Digest]bool{}
	for _, d := range unknown {
		sums, err := p.readSums(ctx, d)
		if err != nil && !errors.Is(err, fault.NotFound) && !errors.Is(err, fault.TooLarge) {
			return nil, err
		}
		for _, file := range sums {
			listed[file] = true
		}
	}
	return listed, nil
}

// readSums returns nothing for a blob that is not a SHA256SUMS.
func (p *Publisher) readSums(ctx context.Context, d digest.Digest) (release.Sums, error) {
	file, err := p.Store.Open(ctx, d)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, len(d.String()))
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if _, other := digest.Parse(string(head)); other != nil {
		return nil, nil
	}
	data, err := origin.ReadAll(io.NopCloser(file), nil)
	sums, _ := release.ParseSums(data)
	return sums, err
}
