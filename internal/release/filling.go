package release

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Filling is what fills one cell, taken as one thing.
type Filling struct {
	// Artifact is the lone file, or stands for the many: its path is their pattern
	// or folder, its size is their total, and its digest is that of their digests.
	// Only their format can give it facts.
	Artifact
	Files Files
}

// Many reports whether the cell is one of shards or a folder, however few its files are.
func (f Filling) Many() bool { return len(f.Files) > 0 && f.Path != f.Files[0].Path }

// Fillings groups artifacts by cell, in the order of their first files.
func Fillings(c *collection.Collection, artifacts []Artifact) []Filling {
	var fillings []Filling
	cells := Cells(artifacts)
	for _, a := range artifacts {
		if files := cells[a.Cell]; files[0].Path == a.Path {
			fillings = append(fillings, fillingOf(c, files))
		}
	}
	return fillings
}

func fillingOf(c *collection.Collection, files Files) Filling {
	first := files[0]
	if c.ShapeOf(first.Cell) == collection.OneFile {
		return Filling{first, files}
	}
	whole := Artifact{Path: files.Path(c), Cell: first.Cell, Ref: digest.Ref{Size: TotalSize(files), Digest: first.Digest}}
	if len(files) > 1 {
		hasher := digest.NewHasher()
		for _, a := range files {
			_, _ = hasher.Write(a.Digest[:]) // it never fails
		}
		whole.Digest = hasher.Ref().Digest
	}
	return Filling{whole, files}
}

// Fillings groups the release's artifacts by cell.
func (m *Manifest) Fillings() []Filling { return Fillings(m.Definition, m.Artifacts) }

// Filling returns what fills a cell of the release, or false if nothing does.
func (m *Manifest) Filling(cell collection.Cell) (Filling, bool) {
	var files Files
	for _, a := range m.Artifacts {
		if a.Cell == cell {
			files = append(files, a)
		}
	}
	if len(files) == 0 {
		return Filling{}, false
	}
	return fillingOf(m.Definition, files), true
}

// FillingAt finds a cell by the path that lists give it. A folder's last slash may be left out.
func (m *Manifest) FillingAt(name string) (Filling, bool) {
	fillings := m.Fillings()
	i := slices.IndexFunc(fillings, func(f Filling) bool { return path.Clean(f.Path) == path.Clean(name) })
	if i < 0 {
		return Filling{}, false
	}
	return fillings[i], true
}

// Folder returns the deepest folder that holds all the files, with its last slash.
func (f Filling) Folder() string {
	fixed, _, _ := strings.Cut(f.Path, "*")
	folder, _ := path.Split(fixed)
	return cmp.Or(folder, "./")
}

// Files are the artifacts that fill one cell, by path.
type Files []Artifact

// Cells groups artifacts by the cell that they fill, and keeps their order.
func Cells(artifacts []Artifact) map[collection.Cell]Files {
	cells := map[collection.Cell]Files{}
	for _, a := range artifacts {
		cells[a.Cell] = append(cells[a.Cell], a)
	}
	return cells
}

// Path returns what stands for the files in findings and lists: the path of a
// lone file, the pattern of shards, or a folder with its last slash.
func (files Files) Path(c *collection.Collection) string {
	first := files[0]
	if c.ShapeOf(first.Cell) == collection.OneFile {
		return first.Path
	}
	pattern, _ := c.PathOf(first.Cell)
	return pattern
}

// Equal reports whether the two have the same bytes under the same paths. A lone file's path may differ.
func (files Files) Equal(other Files) bool {
	return slices.EqualFunc(files, other, func(a, b Artifact) bool {
		return a.Ref == b.Ref && (a.Path == b.Path || len(files) == 1)
	})
}

// Counterpart returns the file that stands where a does among others, which fill the same cell in another release.
func (files Files) Counterpart(a Artifact, others Files) (Artifact, bool) {
	if len(files) == 1 && len(others) == 1 {
		return files[0], true
	}
	return Find(files, a.Path)
}
