// Package draft decides what a new release holds and whether it may be
// published. The command asks it first, so as to stop before gigabytes are
// sent; the daemon, which trusts no client, asks it again.
package draft

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Request is what a maintainer asks to publish.
type Request struct {
	Release      string           `json:"release"`
	Files        []File           `json:"files"`
	From         string           `json:"from,omitempty"`
	Notes        string           `json:"notes,omitempty"`
	Drop         []string         `json:"drop,omitempty"`
	AllowMissing bool             `json:"allow_missing,omitempty"`
	NoLatest     bool             `json:"no_latest,omitempty"`
	Candidate    bool             `json:"candidate,omitempty"`
	Waivers      []release.Waiver `json:"waivers,omitempty"`
	// Latest names the release that was latest when the maintainer began, or is
	// empty if none was. If it is left out, New fills it in.
	Latest *string `json:"latest,omitempty"`
	// Restores is set by the daemon alone: the definition of a release that it is restoring or mending.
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

	pathsInFrom map[string]string // of the artifacts that are kept, by their paths here
}

// New works out a draft's artifacts: the request's files, and those of its From
// that are neither replaced nor dropped. It calls find with names and aliases,
// and expects a fault.NotFound for one that does not exist.
func New(c *collection.Collection, r Request, find func(name string) (*release.Manifest, error)) (d *Draft, err error) {
	if err := r.validate(); err != nil {
		return nil, err
	}
	d = &Draft{Request: r, Collection: c, pathsInFrom: map[string]string{}}
	if d.latest, err = find(release.Latest); err != nil && !errors.Is(err, fault.NotFound) {
		return nil, err
	}
	if d.Latest == nil {
		d.Latest = new(nameOf(d.latest))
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
	d.Artifacts = slices.Grow(d.Artifacts, len(d.Files))
	for _, f := range d.Files {
		cell, err := release.CellOf(c, f.Path)
		if err != nil {
			return err
		}
		filled[cell] = true
		d.Artifacts = append(d.Artifacts, release.Artifact{Path: f.Path, Cell: cell, Ref: f.Ref, Origin: f.Origin})
	}
	if err := d.keep(filled); err != nil {
		return err
	}
	if len(d.Artifacts) > MaxFiles {
		return fault.TooLarge.Errorf("the release would have %s, and the limit is %s; join small files into shards, or split the collection",
			words.Count(len(d.Artifacts), "file"), words.Count(MaxFiles, "file"))
	}
	release.SortByPath(d.Artifacts)
	return release.CheckPaths(c, d.Artifacts)
}

// keep adds the cells of From that are neither filled anew nor dropped. A cell is kept whole or not at all.
func (d *Draft) keep(filled map[collection.Cell]bool) error {
	kept, dropped := map[collection.Cell]bool{}, map[collection.Cell]bool{}
	for _, a := range artifactsOf(d.from) {
		// The grid may have changed since, so the file is matched again.
		cell, newPath, ok := d.Collection.Match(a.Path)
		switch {
		case ok && filled[cell], !ok && filled[a.Cell]:
			continue
		case drops(d.Drop, a.Path):
			dropped[cell] = ok
		case !ok:
			return fault.Rejected.Errorf("%s of %s fills no cell of the collection as it is now; leave it out with --drop", a.Path, d.From)
		default:
			kept[cell] = true
			d.pathsInFrom[newPath] = a.Path
			a.Cell, a.Path = cell, newPath
			d.Artifacts = append(d.Artifacts, a)
		}
		if kept[cell] && dropped[cell] && d.Collection.ShapeOf(cell) != collection.OneFile {
			whole, _ := d.Collection.PathOf(cell)
			return fault.Invalid.Errorf("--drop names only some files of the cell %s, which is kept or left out whole; "+
				"give --drop '%s', or publish the files that it should have", cell, whole)
		}
	}
	return nil
}

// MaxFiles is how many artifacts a release may have.
const MaxFiles = 200_000

const (
	maxFileSize = 500_000_000_000 // the Hub's limit
	maxOrigin   = 2048
)

// ErrRestoring refuses to publish the draft of a restore.
var ErrRestoring = fault.Invalid.Errorf("a release that is being restored cannot be published; `acervo restore` finishes it")

func (r Request) validate() error {
	if r.Restores != nil {
		return ErrRestoring
	}
	if err := release.ValidateName("release", r.Release); err != nil {
		return err
	}
	if err := release.ValidateNotes(r.Notes); err != nil {
		return err
	}
	for _, f := range r.Files {
		if f.Size < 0 || f.Size > maxFileSize || len(f.Origin) > maxOrigin {
			return fault.TooLarge.Errorf("%.200s: a file may have up to 500 GB, and its origin %d characters", f.Path, maxOrigin)
		}
	}
	return Consent{Drop: r.Drop, Waivers: r.Waivers}.validate()
}

func nameOf(m *release.Manifest) string {
	if m == nil {
		return ""
	}
	return m.Release
}

func artifactsOf(m *release.Manifest) []release.Artifact {
	if m == nil {
		return nil
	}
	return m.Artifacts
}

// PathInFrom returns the path that a kept artifact has in From, whose definition may have put it elsewhere.
func (d *Draft) PathInFrom(a release.Artifact) string { return d.pathsInFrom[a.Path] }

// Parent returns the release that this one follows, and that the gate compares it with, or nil.
func (d *Draft) Parent() *release.Manifest {
	return cmp.Or(d.from, d.latest)
}

// Repeats returns nil if the Existing release holds the same artifacts, and
// otherwise a fault.Conflict that names the first difference.
func (d *Draft) Repeats() error {
	if err := d.PartOfExisting(); err != nil {
		return err
	}
	for _, published := range d.Existing.Artifacts {
		if _, ok := release.Find(d.Artifacts, published.Path); !ok {
			return d.nameTaken("it also has " + published.Path)
		}
	}
	return nil
}

// PartOfExisting is Repeats for a draft that may lack some of the release's artifacts.
func (d *Draft) PartOfExisting() error {
	if d.Existing.Release != d.Release {
		return fault.Conflict.Errorf("%s is an alias of %s; publish under another name", d.Release, d.Existing.Release)
	}
	var differences []string
	for _, a := range d.Artifacts {
		switch published, ok := d.Existing.Artifact(a.Path); {
		case !ok:
			differences = append(differences, "it has no "+a.Path)
		case published.Ref != a.Ref:
			differences = append(differences, fmt.Sprintf("its %s has SHA-256 %s, and yours %s", a.Path, published.Digest, a.Digest))
		}
	}
	if d.Notes != "" && d.Notes != d.Existing.Notes {
		differences = append(differences, "it does not have these notes")
	}
	switch len(differences) {
	case 0:
		return nil
	case 1:
		return d.nameTaken(differences[0])
	default:
		return d.nameTaken(fmt.Sprintf("%s (the first of %d differences)", differences[0], len(differences)))
	}
}

func (d *Draft) nameTaken(difference string) error {
	return fault.Conflict.Errorf("the release %s already exists with other content: %s; a release never changes, so publish under a new name", d.Release, difference)
}
