// Package pull makes and verifies local copies of releases.
package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/release"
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
	Collection string        `json:"collection"`
	Release    string        `json:"release"`
	Key        string        `json:"key"`
	Yank       *release.Yank `json:"yank,omitempty"`
	Files      []string      `json:"files"` // all in the folder and verified
	Size       int64         `json:"size"`
	Fetched    int64         `json:"fetched"` // bytes
	Withdrawn  []Withdrawn   `json:"withdrawn"`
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
	index   *release.Index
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
	result := &Result{Collection: p.Collection, Release: entry.Name, Key: p.index.Key(), Yank: entry.Yank}
	wanted, err := p.wanted(r.Manifest)
	if err != nil {
		return nil, err
	}
	wanted, result.Withdrawn = withoutWithdrawn(wanted, p.index)
	result.Files, result.Size = pathsOf(wanted), release.TotalSize(wanted)

	unlock, err := p.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	result.Fetched, err = p.download(ctx, r, wanted)
	return result, err
}

// trust finds an index that follows from what is pinned, and pins what it says.
func (p *puller) trust(ctx context.Context) error {
	var pins []*pin
	known := &pin{}
	for _, o := range p.Origins {
		pinned, err := loadPin(o.String(), p.Collection)
		if err != nil {
			return err
		}
		if pins = append(pins, pinned); pinned.Sequence > known.Sequence {
			known = pinned
		}
	}
	if p.Mirrors == nil {
		p.Mirrors = known.Mirrors
	}
	read := func(o origin.Origin) error {
		x, err := origin.ReadIndex(ctx, o, p.Collection, cmp.Or(p.Key, known.key()))
		if err != nil {
			return err
		}
		p.index = x.Index
		return known.admits(p.index)
	}
	// Mirrors stand in for an origin that is down, not for one that says something untrusted.
	err := p.origins.First(ctx, read)
	for _, url := range p.Mirrors {
		if mirror, err := origin.Parse(url, p.Collection); err == nil {
			p.origins.Add(mirror)
		}
	}
	if errors.Is(err, fault.Unavailable) {
		err = p.origins.Try(ctx, read)
	}
	if err != nil {
		return err
	}

	for _, pinned := range pins {
		before := pinned.key()
		pinned.Keys, pinned.Sequence, pinned.Mirrors = p.index.PublicKeys(), p.index.Sequence, p.Mirrors
		if err := pinned.save(); err != nil {
			return fmt.Errorf("the key cannot be pinned: %w; set XDG_CONFIG_HOME to a folder that you can write to", err)
		}
		if pinned.key() != before {
			p.Say("pinned the key %s for %s at %s", pinned.key(), p.Collection, pinned.Origin)
		}
	}
	return nil
}

// resolve keeps a folder at the release that an alias gave it.
func (p *puller) resolve() (release.Entry, error) {
	current, err := p.index.Resolve(p.Release)
	if p.record.Collection != p.Collection || p.record.Asked != p.Release {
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

func (p *puller) readRelease(ctx context.Context, entry release.Entry) (r *origin.Release, err error) {
	if p.record.Sums == entry.Sums {
		if r, err = origin.VerifyRelease(p.index.PublicKeys(), p.Collection, entry.Name, p.folder.read); err == nil {
			return r, nil
		}
	}
	err = p.origins.Try(ctx, func(o origin.Origin) error {
		r, err = origin.ReadRelease(ctx, o, p.index, entry)
		return err
	})
	return r, err
}

// wanted adds to the filter's choice what earlier pulls left in the folder of
// another release, so that the folder is all of one release.
func (p *puller) wanted(m *release.Manifest) ([]release.Artifact, error) {
	wanted, err := p.Select(m)
	if err != nil || p.record.Release == m.Release {
		return wanted, err
	}
	for _, path := range p.record.Paths {
		if _, err := os.Lstat(p.folder.path(path)); err != nil {
			continue
		}
		if a, ok := m.Artifact(path); !ok {
			p.Say("%s is not in %s, and stays as it is", path, m.Release)
		} else if _, ok := release.Find(wanted, path); !ok {
			wanted = append(wanted, a)
			release.SortByPath(wanted)
		}
	}
	return wanted, nil
}

func (p *puller) lock() (unlock func(), err error) {
	if err := durable.MkdirAll(p.folder.path(".acervo")); err != nil {
		return nil, fault.Invalid.Errorf("%w; choose another folder with --to", err)
	}
	lock := flock.New(p.folder.path(".acervo/lock"))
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
