// Package draft decides what a new release holds and whether it may be
// published. The command asks it first, so as to stop before gigabytes are
// sent; the daemon, which trusts no client, asks it again.
package draft

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Request is what a maintainer asks to publish.
type Request struct {
	Release      string           `json:"release"`
	Files        []File           `json:"files"`
	From         string           `json:"from,omitempty"`
	Drop         []string         `json:"drop,omitempty"`
	AllowMissing bool             `json:"allow_missing,omitempty"`
	NoLatest     bool             `json:"no_latest,omitempty"`
	Waivers      []release.Waiver `json:"waivers,omitempty"`
	// Restores is set by the daemon alone: the definition of a release that it is restoring.
	Restores *collection.Collection `json:"restores,omitempty"`
}

// A File is an artifact as the maintainer declares it.
type File struct {
	Path string `json:"path"`
	digest.Ref
	Origin string `json:"origin,omitempty"`
}

// A Draft is a request set against the releases that exist. Its From is a
// release's own name, even if the request gave an alias.
type Draft struct {
	Request
	Collection *collection.Collection
	Artifacts  []release.Artifact
	Existing   *release.Manifest // the release that already has the name, or nil

	from   *release.Manifest // nil with no --from
	latest *release.Manifest // nil before the first release
}

// New works out a draft's artifacts: the request's files, and those of its From
// that are neither replaced nor dropped. It calls find with names and aliases,
// and expects a fault.NotFound for one that does not exist.
func New(c *collection.Collection, r Request, find func(name string) (*release.Manifest, error)) (d *Draft, err error) {
	if err := r.validate(); err != nil {
		return nil, err
	}
	d = &Draft{Request: r, Collection: c}
	if d.latest, err = find(release.Latest); err != nil && !errors.Is(err, fault.NotFound) {
		return nil, err
	}
	if d.Existing, err = find(r.Release); err != nil && !errors.Is(err, fault.NotFound) {
		return nil, err
	}
	if r.From != "" {
		if d.from, err = find(r.From); err != nil {
			return nil, fmt.Errorf("--from: %w", err)
		}
		d.From = d.from.Release
	}
	return d, d.compose()
}

func (d *Draft) compose() error {
	c := d.Collection
	filled := map[collection.Cell]bool{}
	for _, f := range d.Files {
		cell, err := release.CellOf(c, f.Path)
		if err != nil {
			return err
		}
		if filled[cell] {
			return fault.Invalid.Errorf("%s: another file fills the cell %s; remove one", f.Path, cell)
		}
		filled[cell] = true
		d.Artifacts = append(d.Artifacts, release.Artifact{Path: f.Path, Cell: cell, Ref: f.Ref, Origin: f.Origin})
	}
	for _, a := range artifactsOf(d.from) {
		// The grid may have changed since, so the file is matched again.
		cell, newPath, ok := c.Match(path.Base(a.Path))
		switch {
		case ok && filled[cell], d.drops(a.Path):
		case !ok:
			return fault.Rejected.Errorf("%s of %s fills no cell of the collection as it is now; leave it out with --drop", a.Path, d.From)
		default:
			a.Cell, a.Path = cell, newPath
			d.Artifacts = append(d.Artifacts, a)
		}
	}
	release.SortByPath(d.Artifacts)
	return nil
}

const (
	maxFileSize = 500_000_000_000 // the Hub's limit
	maxOrigin   = 2048
)

func (r Request) validate() error {
	if r.Restores != nil {
		return fault.Invalid.Errorf("a release that is being restored cannot be published; `acervo restore` finishes it")
	}
	if err := release.ValidateName("release", r.Release); err != nil {
		return err
	}
	for _, f := range r.Files {
		if f.Size < 0 || f.Size > maxFileSize || len(f.Origin) > maxOrigin {
			return fault.TooLarge.Errorf("%.200s: a file may have up to 500 GB, and its origin %d characters", f.Path, maxOrigin)
		}
	}
	for _, pattern := range r.Drop {
		if !doublestar.ValidatePattern(pattern) {
			return fault.Invalid.Errorf("--drop %q is not a valid pattern", pattern)
		}
	}
	for _, w := range r.Waivers {
		if err := release.ValidateReason(w.Reason); err != nil {
			return fmt.Errorf("--waive %s:%s: %w", w.Rule, w.Path, err)
		}
	}
	return nil
}

func artifactsOf(m *release.Manifest) []release.Artifact {
	if m == nil {
		return nil
	}
	return m.Artifacts
}

// matches reports whether a --drop pattern names a path, its file or a folder above it.
func matches(pattern, file string) bool {
	pattern = path.Clean(pattern)
	return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern, path.Base(file)) ||
		doublestar.MatchUnvalidated(pattern+"/**", file)
}

func (d *Draft) drops(file string) bool {
	return slices.ContainsFunc(d.Drop, func(pattern string) bool { return matches(pattern, file) })
}

// Parent returns the release that this one follows, or nil.
func (d *Draft) Parent() *release.Manifest {
	return cmp.Or(d.from, d.latest)
}

// Repeats returns nil if the Existing release holds the same artifacts, and
// otherwise a fault.Conflict.
func (d *Draft) Repeats() error {
	if d.Existing.Release != d.Release {
		return fault.Conflict.Errorf("%s is an alias of %s; publish under another name", d.Release, d.Existing.Release)
	}
	same := func(a, b release.Artifact) bool { return a.Path == b.Path && a.Ref == b.Ref }
	if slices.EqualFunc(d.Artifacts, d.Existing.Artifacts, same) {
		return nil
	}
	return fault.Conflict.Errorf("the release %s already exists with other content, and a release never changes; publish under a new name", d.Release)
}
