// Package release describes releases: their artifacts, their signed files, and
// the one view through which commands read a folder or a published release.
package release

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sort"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// An Artifact is a file in a release. In a folder, it has no digest or facts
// until it has been inspected.
type Artifact struct {
	Path   string `json:"path"`
	Source string `json:"source,omitempty"` // the local file; never in a manifest
	collection.Cell
	digest.Ref
	Facts  Facts  `json:"facts"`
	Origin string `json:"origin,omitempty"` // the URL that it was imported from
}

func (a Artifact) String() string { return a.Path }

// A Source is a local folder or a published release.
type Source interface {
	// Collection returns the definition that the artifacts were matched under.
	Collection() *collection.Collection
	// Artifacts lists the artifacts by path. Callers must not change the slice.
	Artifacts() []Artifact
	// Open reads one of them.
	Open(ctx context.Context, a Artifact) (File, error)
}

// A File is an open artifact. Read goes through it once from the start; ReadAt
// is independent of that, and may cost a request each time.
type File interface {
	io.ReadCloser
	io.ReaderAt
}

// OfFormat lists the source's artifacts that have a format.
func OfFormat(source Source, format collection.Format) (artifacts []Artifact) {
	for _, a := range source.Artifacts() {
		if source.Collection().FormatOf(a.Cell) == format {
			artifacts = append(artifacts, a)
		}
	}
	return artifacts
}

// ByCell indexes artifacts by the cell that each fills. It is for cells of one file: of many, it keeps the last.
func ByCell(artifacts []Artifact) map[collection.Cell]Artifact {
	cells := make(map[collection.Cell]Artifact, len(artifacts))
	for _, a := range artifacts {
		cells[a.Cell] = a
	}
	return cells
}

// CellsByPath gives the cell that the artifact at each path fills.
func CellsByPath(artifacts []Artifact) map[string]collection.Cell {
	cells := make(map[string]collection.Cell, len(artifacts))
	for _, a := range artifacts {
		cells[a.Path] = a.Cell
	}
	return cells
}

// Missing lists the required cells that the artifacts leave empty.
func Missing(c *collection.Collection, artifacts []Artifact) []collection.Cell {
	filled := map[collection.Cell]bool{}
	for _, a := range artifacts {
		filled[a.Cell] = true
	}
	return slices.DeleteFunc(append([]collection.Cell{}, c.Required()...), func(cell collection.Cell) bool { return filled[cell] })
}

// TotalSize adds up the artifacts' sizes.
func TotalSize(artifacts []Artifact) (total int64) {
	for _, a := range artifacts {
		total += a.Size
	}
	return total
}

// SortByPath puts artifacts in the order in which every list gives them.
func SortByPath(artifacts []Artifact) {
	slices.SortFunc(artifacts, func(a, b Artifact) int { return cmp.Compare(a.Path, b.Path) })
}

// Find looks a path up in a list that is in that order.
func Find(artifacts []Artifact, path string) (Artifact, bool) {
	i, ok := Position(artifacts, path)
	if !ok {
		return Artifact{}, false
	}
	return artifacts[i], true
}

// Position is Find for the artifact's place in the list. It reads only paths.
func Position(artifacts []Artifact, path string) (int, bool) {
	return sort.Find(len(artifacts), func(i int) int { return strings.Compare(path, artifacts[i].Path) })
}

// Under narrows a list that is in that order to the paths that start with prefix.
func Under(artifacts []Artifact, prefix string) []Artifact {
	start := sort.Search(len(artifacts), func(i int) bool { return artifacts[i].Path >= prefix })
	rest := artifacts[start:]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].Path, prefix) })]
}
