package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"sync"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// A Restoration reads a collection from its mirrors and sends it to a daemon
// that lacks some or all of it. The daemon itself fetches nothing, and checks every signature again.
type Restoration struct {
	Collection string
	Origins    []origin.Origin
	Key        string // the public key to trust, or "" for the one that the index names
	Display    *progress.Display
	Say        func(format string, args ...any)
}

// Restored is what a restoration did.
type Restored struct {
	Collection  string `json:"collection"`
	Releases    int    `json:"releases"`
	Sent        int64  `json:"sent"`        // bytes
	Transferred int64  `json:"transferred"` // the bytes that they took on the way to the daemon, packed
	api.Restored
}

type restorer struct {
	Restoration
	client  *Client
	link    *uplink
	origins *origin.Set
	index   *signing.Index

	mu      sync.Mutex
	sent    int64
	unsound map[digest.Digest]error // which another release's copy may yet supply
}

// Restore makes all the collection's releases appear, or none. What was sent is
// kept for the next attempt, and bytes that releases share are sent once.
func (c *Client) Restore(ctx context.Context, request Restoration) (*Restored, error) {
	r := &restorer{Restoration: request, client: c, link: newUplink(c), origins: origin.NewSet(request.Origins...), unsound: map[digest.Digest]error{}}
	r.origins.PassedOver = func(err error) { r.Say("passing over %v", err) }
	if err := r.readNewestIndex(ctx); err != nil {
		return nil, err
	}
	result := &Restored{Collection: r.Collection, Releases: len(r.index.Releases)}
	final := api.Restore{IndexFiles: r.index.IndexFiles, Drafts: []string{}}
	for _, entry := range r.index.Releases {
		id, err := r.sendRelease(ctx, final.IndexFiles, entry)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name, err)
		}
		final.Drafts = append(final.Drafts, id)
	}
	if len(r.unsound) > 0 {
		failures := slices.SortedFunc(maps.Values(r.unsound), func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
		return nil, fault.Mismatch.Errorf("%w\nnothing is restored yet, and what was sent is kept; run this again with another mirror as a second --from", errors.Join(failures...))
	}
	var err error
	result.Sent = r.sent
	result.Transferred = r.link.transferred.Load()
	result.Restored, err = call[api.Restored](ctx, c, http.MethodPost, route("collections", r.Collection, "restore"), final)
	return result, err
}

// readNewestIndex asks every mirror, since some may have fallen behind.
func (r *restorer) readNewestIndex(ctx context.Context) error {
	var failures []error
	for _, o := range r.Origins {
		err := origin.NewSet(o).Try(ctx, func(o origin.Origin) error {
			x, err := origin.ReadIndex(ctx, o, r.Collection, r.Key)
			if err == nil && (r.index == nil || x.Sequence > r.index.Sequence) {
				r.index = x
			}
			return err
		})
		if err != nil {
			failures = append(failures, err)
		}
	}
	if r.index == nil {
		return errors.Join(failures...)
	}
	for _, err := range failures {
		r.Say("passing over the index of %v", err)
	}
	return nil
}

// sendRelease fills a draft and returns its id, or "" if the daemon has the release already.
func (r *restorer) sendRelease(ctx context.Context, index signing.IndexFiles, entry release.Entry) (id string, err error) {
	var signed *origin.Signed
	err = r.origins.Try(ctx, func(o origin.Origin) (err error) {
		signed, err = origin.ReadRelease(ctx, o, r.index.Index, entry)
		return err
	})
	if err != nil {
		return "", err
	}
	request := api.RestoreDraft{IndexFiles: index, Release: entry.Name, Files: signed.Own}
	err = sendWithRetries(ctx, func() (api.Draft, error) {
		return call[api.Draft](ctx, r.client, http.MethodPost, route("collections", r.Collection, "restore", "drafts"), request)
	}, func(d api.Draft) error {
		id = d.ID
		return r.link.uploadAll(ctx, d, r.Display, relay{r, entry.Name})
	})
	return id, err
}

// A relay passes a release's files from the mirrors to the daemon. If no mirror
// has one sound, that is noted, and the others go on.
type relay struct {
	*restorer
	release string
}

func (r relay) upload(ctx context.Context, draftID string, upload api.Upload, display *progress.Display, total *progress.Bar) error {
	bar := display.Bar(path.Base(upload.Path), upload.Size)
	defer bar.Done()
	var layout pack.Layout
	if r.link.gauge.MayPack() {
		// With no layout a file only packs less, and Fetch reports a mirror's trouble.
		layout, _ = r.client.Formats.Layout(r.origins.ReaderAt(ctx, r.release, upload.Path, upload.Size), upload.Size)
	}
	var refusal error // the daemon's
	err := r.origins.Fetch(ctx, r.release, upload.Path, upload.Ref, upload.Offset, func(offset int64, body io.Reader) error {
		bar.Set(offset)
		var unread error
		upload.Offset = offset
		body = io.TeeReader(body, io.MultiWriter(bar, total))
		unread, refusal = r.link.putStream(ctx, uploadRoute(draftID, upload), upload, layout, body)
		return cmp.Or(unread, refusal)
	})
	return r.note(upload, err, refusal)
}

func (r relay) read(ctx context.Context, upload api.Upload, _ []byte) ([]byte, error) {
	data, err := r.origins.FetchSmall(ctx, r.release, upload.Path, upload.Ref)
	if err != nil {
		data = nil
	}
	return data, r.note(upload, err, nil)
}

// note records how a file fared, and returns an error if that must stop the others.
// If it was the daemon that failed, refusal is its error.
func (r relay) note(upload api.Upload, err, refusal error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err == nil:
		r.sent += upload.Size - upload.Offset
		delete(r.unsound, upload.Digest)
	case errors.Is(err, fault.Mismatch), errors.Is(err, fault.NotFound) && !errors.Is(refusal, fault.NotFound):
		r.unsound[upload.Digest] = fmt.Errorf("%s/%s: no sound copy: %w", r.release, upload.Path, err)
	default:
		return fmt.Errorf("%s: %w", upload.Path, err)
	}
	return nil
}
