package client

import (
	"context"
	"path"
	"slices"
	"sync"
	"sync/atomic"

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
	slots    chan struct{}
	running  sync.WaitGroup
	taken    sync.Map // the digests of the large files that have set out
	underWay atomic.Int64
	sent     atomic.Int64

	unread  atomic.Int64  // files of the folder
	allRead chan struct{} // closed when that is 0
}

func newEarlyUploads(p *plan, display *progress.Display) *earlyUploads {
	return &earlyUploads{
		link: p.link, folder: p.folder, request: p.Request, display: display,
		stop: func() {}, slots: make(chan struct{}, parallelUploads), allRead: make(chan struct{}),
	}
}

// start watches the folder's inspections. The caller must call wait.
func (e *earlyUploads) start(ctx context.Context) {
	if !slices.ContainsFunc(e.folder.Artifacts(), e.mayGo) {
		return
	}
	ctx, e.stop = context.WithCancel(ctx)
	size := release.TotalSize(e.folder.Artifacts())
	e.link.measure(ctx, size) // before the checks take the processor
	e.total = e.display.PackedBar("sending", size, e.link.transferred.Load)
	e.unread.Store(int64(len(e.folder.Artifacts())))
	e.folder.Inspected = func(a release.Artifact, inspection check.Inspection, cached bool) {
		if e.unread.Add(-1) == 0 {
			close(e.allRead)
		}
		a.Ref = inspection.Ref
		switch {
		case draft.Refuse(check.Waive(inspection.Findings, e.request.Waivers).Findings) != nil:
			e.stop()
		case !cached && e.mayGo(a): // with nothing to read, there is no time to gain
			e.launch(ctx, a)
		}
	}
}

// launch starts a file on its way. On a link too fast for packing, the disk and the processor
// are the limits. There it holds back the caller's next check, which would compete with
// this file for both, and push it out of the page cache before it is sent.
func (e *earlyUploads) launch(ctx context.Context, a release.Artifact) {
	if _, twin := e.taken.LoadOrStore(a.Digest, true); twin {
		return
	}
	ended := make(chan struct{})
	e.underWay.Add(1)
	e.running.Go(func() {
		defer close(ended)
		defer e.underWay.Add(-1)
		e.send(ctx, a)
	})
	if e.link.gauge.MayPack() {
		return
	}
	select {
	case <-ended:
	case <-e.allRead:
	}
}

func (e *earlyUploads) mayGo(a release.Artifact) bool {
	return a.Size >= minEarlyUpload && e.folder.Formats().Of(e.folder.Collection(), a.Cell).Guard == nil
}

func (e *earlyUploads) send(ctx context.Context, a release.Artifact) {
	e.slots <- struct{}{}
	defer func() { <-e.slots }()
	alone := draft.Request{Release: e.request.Release, AllowMissing: true, NoLatest: true, Files: []draft.File{{Path: a.Path, Ref: a.Ref}}}
	d, err := e.link.client.draft(ctx, e.folder.Collection().Name, alone, false)
	if err != nil || d.Exists || len(d.Needed) == 0 {
		return
	}
	bar := e.display.Bar(path.Base(a.Path), d.Bytes())
	defer bar.Done()
	advance := func(n int64) {
		bar.Add(n)
		e.total.Add(n)
	}
	if e.link.putFile(ctx, d.ID, a.Source, d.Needed[0], advance) == nil {
		e.sent.Add(d.Bytes())
	}
}

// sendRest sends the other files of a folder that has passed, so that they do not wait for the large ones.
func (e *earlyUploads) sendRest(ctx context.Context, p *plan) {
	if e.underWay.Load() == 0 {
		return
	}
	d, err := p.client.draft(ctx, p.Collection.Name, p.Request, false)
	if err != nil || d.Exists {
		e.stop()
		return
	}
	d.Needed = slices.DeleteFunc(d.Needed, func(upload api.Upload) bool {
		_, taken := e.taken.Load(upload.Digest)
		return taken
	})
	if e.link.uploadNeeded(ctx, d, e.display, e.total, p) == nil {
		e.sent.Add(d.Bytes())
	}
}

// wait returns how many bytes were sent, once the uploads have finished or been stopped.
func (e *earlyUploads) wait() int64 {
	e.running.Wait()
	e.stop()
	e.total.Done()
	return e.sent.Load()
}
