package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/batch"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
)

const (
	// patience is how long a publication goes on trying while no byte gets through.
	patience = 10 * time.Second
	// stallLimit outlasts the daemon's wait on a dead connection that holds an upload.
	stallLimit = 90 * time.Second
)

// draft tells the daemon of a release, and learns what it needs.
func (c *Client) draft(ctx context.Context, collection string, r draft.Request, dryRun bool) (api.Draft, error) {
	path := route("collections", collection, "drafts") + fmt.Sprintf("?dry_run=%t", dryRun)
	return call[api.Draft](ctx, c, http.MethodPost, path, r)
}

// send uploads what the daemon lacks, and publishes. It returns the daemon's first answer.
func (p *plan) send(ctx context.Context, display *progress.Display) (*api.Draft, error) {
	var first *api.Draft
	ask := func() (api.Draft, error) {
		d, err := p.client.draft(ctx, p.Collection.Name, p.Request, false)
		if err != nil {
			return d, err
		}
		if d.Exists {
			// The daemon has lost some of this release. Send what the folder has; the daemon will name the rest.
			d.Needed = slices.DeleteFunc(d.Needed, func(upload api.Upload) bool { return p.fileFor(upload) == "" })
		}
		first = cmp.Or(first, &d)
		return d, nil
	}
	err := sendWithRetries(ctx, ask, func(d api.Draft) error {
		if err := p.link.uploadAll(ctx, d, display, p); err != nil {
			return err
		}
		return p.client.send(ctx, http.MethodPost, route("drafts", d.ID, "publish")+"?manifest=false", nil)
	})
	return first, err
}

// sendWithRetries asks for a draft and completes it. After a failure that may pass, it
// asks again what is lacking, and goes on from there.
func sendWithRetries(ctx context.Context, ask func() (api.Draft, error), complete func(api.Draft) error) error {
	leastLeft := int64(math.MaxInt64)
	var failingSince time.Time // zero while bytes get through
	attempt := func() error {
		d, err := ask()
		if err != nil {
			return err
		}
		if left := d.Bytes(); left < leastLeft {
			leastLeft = left
			failingSince = time.Time{}
		}
		if d.ID == "" { // the daemon has it all already
			return nil
		}
		return complete(d)
	}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := attempt()
		failingSince = cmp.Or(failingSince, time.Now())
		if err != nil && time.Since(failingSince) >= patienceFor(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(0), fault.ShortPauses())
	if errors.Is(err, fault.Unavailable) {
		return fmt.Errorf("%w; what was sent is kept, so run this command again to go on", err)
	}
	return err
}

// patienceFor returns how long to go on trying after an error while no byte gets through.
func patienceFor(err error) time.Duration {
	switch fault.Of(err) {
	case fault.Busy:
		return stallLimit
	case fault.Unavailable, fault.Internal, fault.Mismatch, fault.NotFound: // NotFound if gc took the draft
		return patience
	default:
		return 0
	}
}

// A supplier has the bytes that a draft needs.
type supplier interface {
	// upload sends one file by itself.
	upload(ctx context.Context, draftID string, upload api.Upload, display *progress.Display, total *progress.Bar) error
	// read returns a small file's bytes, or nil if the others are to go on without it.
	// It may put them in buffer, which has the file's size.
	read(ctx context.Context, upload api.Upload, buffer []byte) ([]byte, error)
}

// uploadAll sends what a draft needs side by side: the largest files first, and the small ones in bundles.
func (u *uplink) uploadAll(ctx context.Context, d api.Draft, display *progress.Display, from supplier) error {
	u.measure(ctx, d.Bytes())
	total := display.PackedBar("sending", d.Bytes(), u.transferred.Load)
	defer total.Done()
	return u.uploadNeeded(ctx, d, display, total, from)
}

// uploadNeeded is uploadAll on a link that has been measured, and a bar that the caller owns.
func (u *uplink) uploadNeeded(ctx context.Context, d api.Draft, display *progress.Display, total *progress.Bar, from supplier) error {
	alone, bundles := batch.Split(d.Needed, func(upload api.Upload) int64 {
		if slices.Contains(release.OwnFiles, upload.Path) {
			return math.MaxInt64 // a bundle holds only artifacts
		}
		return upload.Size
	})
	slices.SortFunc(alone, func(a, b api.Upload) int { return cmp.Compare(b.Size, a.Size) })

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	start := func(send func() error) {
		group.Go(func() error { return u.inTurn(ctx, send) })
	}
	for _, upload := range alone {
		start(func() error { return from.upload(ctx, d.ID, upload, display, total) })
	}
	for _, bundle := range bundles {
		start(func() error { return u.putBundle(ctx, d.ID, bundle, from, total) })
	}
	return group.Wait()
}

// fileFor returns the local file that has an upload's bytes, or "" if there is
// none. A pulled copy also has the files that acervo added to its release.
func (p *plan) fileFor(upload api.Upload) string {
	if a, ok := release.Find(p.folder.Artifacts(), upload.Path); ok {
		return a.Source
	}
	if !slices.Contains(release.OwnFiles, upload.Path) {
		return ""
	}
	name := filepath.Join(p.folder.Paths[0], upload.Path)
	if data, err := os.ReadFile(name); err != nil || digest.RefOf(data) != upload.Ref {
		return ""
	}
	return name
}

func (p *plan) upload(ctx context.Context, draftID string, upload api.Upload, display *progress.Display, total *progress.Bar) error {
	name := p.fileFor(upload)
	if name == "" {
		return lostBytes(upload)
	}
	if err := p.unchanged(upload); err != nil {
		return err
	}
	bar := display.Bar(path.Base(upload.Path), upload.Size-upload.Offset)
	defer bar.Done()
	advance := func(n int64) {
		bar.Add(n)
		total.Add(n)
	}
	if err := p.link.putFile(ctx, draftID, name, upload, advance); err != nil {
		return cmp.Or(p.unchanged(upload), err) // a change explains the failure better
	}
	return nil
}

// unchanged returns an error if an upload's file has been written to since it was checked.
func (p *plan) unchanged(upload api.Upload) error {
	if a, ok := release.Find(p.folder.Artifacts(), upload.Path); ok {
		return p.folder.Unchanged(a)
	}
	return nil
}

func (p *plan) read(ctx context.Context, upload api.Upload, buffer []byte) ([]byte, error) {
	a, ok := release.Find(p.folder.Artifacts(), upload.Path)
	if !ok {
		return nil, lostBytes(upload)
	}
	file, err := p.folder.Open(ctx, a)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	_, err = io.ReadFull(file, buffer)
	return buffer, cmp.Or(p.folder.Unchanged(a), err)
}

func lostBytes(upload api.Upload) error {
	return fault.Conflict.Errorf("the daemon has lost the bytes of %s; put the file in the folder, or run `acervo scrub`", upload.Path)
}
