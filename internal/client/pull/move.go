package pull

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// moves reports whether the folder holds another release of the collection, or a candidate, whose name may have gone to other files.
func (p *puller) moves(m *release.Manifest) bool {
	return p.record.Collection == m.Collection && (p.record.Release != m.Release || p.record.Candidate)
}

// wanted adds to the filter's choice the maintainer's README, which stands for
// the generated one, and what earlier pulls took from another release, so that
// the folder is all of one release.
func (p *puller) wanted(m *release.Manifest) ([]release.Artifact, error) {
	chosen, err := p.Select(m)
	if err != nil {
		return nil, err
	}
	paths := map[string]bool{release.ReadmeFile: true}
	for _, a := range chosen {
		paths[a.Path] = true
	}
	var cells map[collection.Cell]bool
	if p.record.Release != m.Release {
		maps.Copy(paths, p.pulledPaths())
	}
	if p.moves(m) {
		cells = p.pulledCells()
	}
	return slices.DeleteFunc(slices.Clone(m.Artifacts), func(a release.Artifact) bool {
		return !paths[a.Path] && !cells[a.Cell]
	}), nil
}

// pulledPaths returns the paths that were pulled, and that the folder still has.
func (p *puller) pulledPaths() map[string]bool {
	paths := map[string]bool{}
	for _, path := range p.record.Paths {
		if _, err := os.Lstat(p.folder.path(path)); err == nil {
			paths[path] = true
		}
	}
	return paths
}

// pulledCells returns the cells that the folder still has files of, and that were asked
// for whole. They move whole, however the next release cuts or names their files.
func (p *puller) pulledCells() map[collection.Cell]bool {
	present, asked := p.pulledPaths(), slices.Sorted(slices.Values(p.record.Paths))
	isPresent := func(a release.Artifact) bool { return present[a.Path] }
	wasLeftOut := func(a release.Artifact) bool {
		_, wasAsked := slices.BinarySearch(asked, a.Path)
		_, withdrawn := p.index.Withdrawn(a.Digest)
		return !wasAsked && !withdrawn
	}
	cells := map[collection.Cell]bool{}
	for cell, files := range release.Cells(p.folder.manifest().Artifacts) {
		cells[cell] = slices.ContainsFunc(files, isPresent) && !slices.ContainsFunc(files, wasLeftOut)
	}
	return cells
}

// manifest returns the one in the folder, unverified, or an empty one.
func (f folder) manifest() *release.Manifest {
	data, _ := f.read(release.ManifestFile)
	m, err := release.ParseManifest(data)
	if err != nil {
		return new(release.Manifest)
	}
	return m
}

// leftovers lists the files that must go for the folder to be the release's.
// Bytes that acervo did not write go only with Force, and only from a path of the release.
func (p *puller) leftovers(ctx context.Context, r *origin.Signed) (paths []string, err error) {
	files := p.unwanted(r)
	if len(files) == 0 {
		return nil, nil
	}
	found, err := p.folder.survey(ctx, files, p.Display)
	if err != nil {
		return nil, err
	}
	var foreign []string
	for i, a := range files {
		_, inRelease := r.Artifact(a.Path)
		switch {
		case found[i] == nil:
		case *found[i] == a.Ref && !p.moves(r.Manifest): // pulled before it was withdrawn
		case p.record.wrote(found[i].Digest), inRelease && p.Force:
			paths = append(paths, a.Path)
		case inRelease:
			foreign = append(foreign, a.Path)
		default:
			p.Say("%s is not in %s, and stays since it was changed", a.Path, r.Release)
		}
	}
	if len(foreign) > 0 {
		return nil, p.inTheWay(foreign)
	}
	return paths, nil
}

// unwanted lists the paths at which the folder should hold nothing: those that
// were pulled and that the release lacks, and those of its withdrawn files.
func (p *puller) unwanted(r *origin.Signed) (files []release.Artifact) {
	if p.record.Collection != r.Collection {
		return nil
	}
	for _, path := range p.record.Paths {
		if _, ok := r.Artifact(path); !ok {
			files = append(files, release.Artifact{Path: path})
		}
	}
	for _, a := range r.Artifacts {
		if _, gone := p.index.Withdrawn(a.Digest); gone {
			files = append(files, a)
		}
	}
	return files
}

// remove deletes files, and the subfolders that this leaves empty.
func (f folder) remove(paths []string) error {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range paths {
		name := filepath.FromSlash(path)
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
			if info, err := root.Lstat(dir); err != nil || !info.IsDir() || root.Remove(dir) != nil {
				break
			}
		}
	}
	return nil
}
