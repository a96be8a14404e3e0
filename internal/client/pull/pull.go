// Package pull makes and verifies local copies of releases.
package pull

import (
	"context"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// A Request says what to pull, from where and to where.
type Request struct {
	Collection, Release string
	Filter
	To      string
	Origins []origin.Origin // as the user named them
	Mirrors []string        // more places to try; nil: those known from the last pull
	Key     string          // trusted in place of the pinned one
	Force   bool            // replace files that acervo did not write

	Display *progress.Display
	Say     func(format string, args ...any)
}

// A Result is what a pull did.
type Result struct {
	Collection  string        `json:"collection"`
	Release     string        `json:"release"`
	Key         string        `json:"key"`
	Yank        *release.Yank `json:"yank,omitempty"`
	Candidate   bool          `json:"candidate,omitempty"`
	Files       []string      `json:"files"` // all in the folder and verified
	Size        int64         `json:"size"`
	Fetched     int64         `json:"fetched"`     // bytes
	Transferred int64         `json:"transferred"` // the bytes that they took on the way, packed
	Withdrawn   []Withdrawn   `json:"withdrawn"`
}

// A Withdrawn is an artifact whose bytes are no longer to be had.
type Withdrawn struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

type puller struct {
	Request
	folder  folder
	record  record
	origins *origin.Set
	index   *signing.Index
	source  origin.Origin // the one of Origins that showed the index
}

// Pull brings a folder to a release. No file gets its name before it is
// verified, and a pull that was interrupted goes on where it stopped.
func Pull(ctx context.Context, request Request) (*Result, error) {
	p := &puller{Request: request, folder: folder(request.To), origins: origin.NewSet(request.Origins...)}
	p.origins.PassedOver = func(err error) { p.Say("passing over %v", err) }
	if err := readJSON(p.folder.recordPath(), &p.record); err != nil {
		return nil, err
	}
	if err := p.trust(ctx); err != nil {
		return nil, err
	}
	entry, err := p.resolve()
	if err != nil {
		return nil, err
	}
	r, err := p.readRelease(ctx, entry)
	if err != nil {
		return nil, err
	}
	result := &Result{Collection: p.Collection, Release: entry.Name, Key: p.index.Key(), Yank: entry.Yank, Candidate: entry.Candidate}
	wanted, err := p.wanted(r.Manifest)
	if err != nil {
		return nil, err
	}
	wanted, result.Withdrawn = withoutWithdrawn(wanted, p.index.Index)
	result.Files, result.Size = pathsOf(wanted), release.TotalSize(wanted)

	unlock, err := p.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	result.Fetched, err = p.download(ctx, r, wanted)
	result.Transferred = p.origins.Transferred()
	return result, err
}

// resolve keeps a folder at the release that an alias gave it. A candidate's folder follows its name.
func (p *puller) resolve() (release.Entry, error) {
	current, err := p.index.Resolve(p.Release)
	if p.record.Collection != p.Collection || p.record.Asked != p.Release || p.record.Candidate {
		return current, err
	}
	recorded, err := p.index.Resolve(p.record.Release)
	if err != nil || recorded.Sums != p.record.Sums {
		return recorded, fault.Mismatch.Errorf("%s holds a release %s that this origin does not have; pull into another folder", p.To, p.record.Release)
	}
	if current.Name != recorded.Name && current.Name != "" {
		p.Say("%s is now %s, and %s stays at %s; to move it, pull %[2]s", p.Release, current.Name, p.To, recorded.Name)
	}
	return recorded, nil
}

func (p *puller) readRelease(ctx context.Context, entry release.Entry) (r *origin.Signed, err error) {
	if p.record.Sums == entry.Sums {
		if r, err = origin.VerifyEntry(p.index.Index, entry, p.folder.read); err == nil {
			return r, nil
		}
	}
	err = p.origins.Try(ctx, func(o origin.Origin) error {
		r, err = origin.ReadRelease(ctx, o, p.index.Index, entry)
		return err
	})
	return r, err
}

func (p *puller) lock() (unlock func(), err error) {
	if err := durable.MkdirAll(p.folder.path(".acervo")); err != nil {
		return nil, fault.Invalid.Errorf("%w; choose another folder with --to", err)
	}
	name := p.folder.path(".acervo/lock")
	if err := refuseSpecial(os.Stat(name)); err != nil {
		return nil, err
	}
	lock := flock.New(name)
	// A file system with no locks gives an error, which is no reason to stop.
	if locked, err := lock.TryLock(); !locked && err == nil {
		return nil, fault.Busy.Errorf("another pull is writing to %s; wait for it", p.To)
	}
	return func() { _ = lock.Unlock() }, nil
}

func withoutWithdrawn(artifacts []release.Artifact, x *release.Index) ([]release.Artifact, []Withdrawn) {
	withdrawn := []Withdrawn{}
	return slices.DeleteFunc(slices.Clone(artifacts), func(a release.Artifact) bool {
		w, gone := x.Withdrawn(a.Digest)
		if gone {
			withdrawn = append(withdrawn, Withdrawn{a.Path, w.Reason})
		}
		return gone
	}), withdrawn
}

func pathsOf(artifacts []release.Artifact) []string {
	paths := []string{}
	for _, a := range artifacts {
		paths = append(paths, a.Path)
	}
	return paths
}
