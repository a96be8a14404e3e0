package client

import (
	"context"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
)

// minEarlyUpload is the size from which a file is worth a draft of its own.
const minEarlyUpload = 32 << 20

// earlyUploads sends large files while the others are still being checked.
//
// A file leaves only once it has been read whole and shown no error, and a guarded
// one only once the folder has passed. A release's draft needs every digest, so each
// file goes in a draft of its own, which is never published. Whatever does not get
// through is left to plan.send, which tries again and reports it.
type earlyUploads struct {
	link    *uplink
	folder  *check.Folder
	request draft.Request
	display *progress.Display
	total   *progress.Bar

	stop     context.CancelFunc
	running  sync.WaitGroup
	launched sync.Map // the digests of the large files
	underWay atomic.Int64
	unread   atomic.Int64  // files of the folder
	allRead  chan struct{} // closed when none is unread

	mu    sync.Mutex
	asked askedBytes
}

// askedBytes holds how much the daemon lacked of each file when it first asked for it.
type askedBytes map[digest.Digest]int64

// totalWith also counts what only a later draft asked for.
func (asked askedBytes) totalWith(later api.Draft) (total int64) {
	for _, size := range asked {
		total += size
	}
	for _, upload := range later.Needed {
		if _, counted := asked[upload.Digest]; !counted {
			total += upload.Size - upload.Offset
		}
	}
	return total
}

func newEarlyUploads(p *plan, display *progress.Display) *earlyUploads {
	return &earlyUploads{
		link: p.link, folder: p.folder, request: p.Request, display: display,
		stop: func() {}, allRead: make(chan struct{}), asked: askedBytes{},
	}
}

// start watches the folder's inspections. The caller must call wait.
func (e *earlyUploads) start(ctx context.Context) {
	artifacts := e.folder.Artifacts()
	if !slices.ContainsFunc(artifacts, e.mayGo) {
		return
	}
	ctx, e.stop = context.WithCancel(ctx)
	e.link.measure(ctx, release.TotalSize(artifacts)) // before the checks take the processor
	e.total = e.display.PackedBar("sending", 0, e.link.transferred.Load)
	e.unread.Store(int64(len(artifacts)))
	e.folder.Inspected = func(checking context.Context, a release.Artifact, inspection check.Inspection, cached bool) {
		if e.unread.Add(-1) == 0 {
			close(e.allRead)
		}
		a.Ref = inspection.Ref
		switch {
		case draft.Refuse(check.Waive(inspection.Findings, e.request.Waivers).Findings) != nil:
			e.stop()
		case !cached && e.mayGo(a): // with nothing to read, there is no time to gain
			e.holdNextCheck(checking, a.Size, e.launch(ctx, a))
		}
	}
}

func (e *earlyUploads) mayGo(a release.Artifact) bool {
	return a.Size >= minEarlyUpload && e.folder.Formats().Of(e.folder.Collection(), a.Cell).Guard == nil
}

// launch starts a file on its way, and returns a channel that is closed when the upload has ended.
func (e *earlyUploads) launch(ctx context.Context, a release.Artifact) <-chan struct{} {
	ended := make(chan struct{})
	e.underWay.Add(1)
	_, twin := e.launched.LoadOrStore(a.Digest, true)
	e.running.Go(func() {
		defer close(ended)
		defer e.underWay.Add(-1)
		if !twin {
			_ = e.link.inTurn(ctx, func() error { return e.send(ctx, a) }) // plan.send meets the same trouble, and reports it
		}
	})
	return ended
}

// holdNextCheck waits for an upload on a link that is too fast for packing. There the disk and the
// processor are the limits. Another check would compete for both, and push the file out of the page cache.
func (e *earlyUploads) holdNextCheck(ctx context.Context, size int64, uploadEnded <-chan struct{}) {
	if !e.link.gauge.Fast() {
		return
	}
	const slowest = 50 << 20 // bytes a second; a slower upload is in trouble, and no check should wait for it
	select {
	case <-uploadEnded:
	case <-time.After(time.Duration(size/slowest+1) * time.Second):
	case <-e.allRead:
	case <-ctx.Done():
	}
}

func (e *earlyUploads) send(ctx context.Context, a release.Artifact) error {
	alone := draft.Request{Release: e.request.Release, AllowMissing: true, NoLatest: true, Files: []draft.File{{Path: a.Path, Ref: a.Ref}}}
	d, err := e.link.client.draft(ctx, e.folder.Collection().Name, alone, false)
	if err != nil || d.Exists || len(d.Needed) == 0 {
		return err
	}
	if err := e.folder.Unchanged(a); err != nil {
		return err
	}
	e.noteAsked(d)
	bar := e.display.Bar(path.Base(a.Path), d.Bytes())
	defer bar.Done()
	return e.link.putFile(ctx, d.ID, a.Source, d.Needed[0], func(n int64) {
		bar.Add(n)
		e.total.Add(n)
	})
}

// sendRest sends the other files of a folder that has passed, so that they do not wait for the large ones.
func (e *earlyUploads) sendRest(ctx context.Context, p *plan) {
	if e.underWay.Load() == 0 {
		return
	}
	d, err := p.client.draft(ctx, p.Collection.Name, p.Request, false)
	if err != nil && patienceFor(err) > 0 {
		return
	}
	if err != nil || d.Exists {
		e.stop()
		return
	}
	d.Needed = slices.DeleteFunc(d.Needed, func(upload api.Upload) bool {
		_, launched := e.launched.Load(upload.Digest)
		return launched
	})
	e.noteAsked(d)
	_ = e.link.uploadNeeded(ctx, d, e.display, e.total, p) // plan.send meets the same trouble, and reports it
}

func (e *earlyUploads) noteAsked(d api.Draft) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, upload := range d.Needed {
		e.asked[upload.Digest] = upload.Size - upload.Offset
	}
	e.total.Grow(d.Bytes())
}

// wait returns what the daemon asked for, once the uploads have finished or been stopped.
func (e *earlyUploads) wait() askedBytes {
	e.running.Wait()
	e.stop()
	e.total.Done()
	return e.asked
}
