package release

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// FormatVersion is the version of the manifests and indexes that this program writes.
const FormatVersion = 1

// The files that acervo writes into a release. The README may instead be the maintainer's, and is then an artifact.
const (
	ManifestFile  = "manifest.json"
	ReadmeFile    = collection.Readme
	SumsFile      = "SHA256SUMS"
	SignatureFile = SumsFile + SignatureSuffix
)

// OwnFiles lists them.
var OwnFiles = []string{ManifestFile, ReadmeFile, SumsFile, SignatureFile}

// MaxOwnSize bounds those files of one release together, in bytes. No release
// is made that passes it, and whatever reads a release takes this much. It
// leaves over 2 kB for each of 100,000 artifacts.
const MaxOwnSize = 256 << 20

// CheckOwnSize returns a fault.TooLarge if a new release's own files pass MaxOwnSize.
func CheckOwnSize(own map[string][]byte) error {
	size := 0
	for _, data := range own {
		size += len(data)
	}
	if size <= MaxOwnSize {
		return nil
	}
	return fault.TooLarge.Errorf("the release's manifest, README and sums would take %d MiB, and the limit is %d MiB; "+
		"the manifest has each file's facts, such as a card's metrics, so shorten those or split the collection", size>>20+1, MaxOwnSize>>20)
}

// SignatureSuffix turns a signed file's name into its signature's.
const SignatureSuffix = ".minisig"

// A Manifest is a release's description of itself, written once at publishing.
type Manifest struct {
	Format     int                    `json:"format"`
	Collection string                 `json:"collection"`
	Release    string                 `json:"release"`
	Published  time.Time              `json:"published"`
	Parent     string                 `json:"parent,omitempty"` // the release it was made from, or else the latest before it
	Notes      string                 `json:"notes,omitempty"`  // the maintainer's, in plain text
	Artifacts  []Artifact             `json:"artifacts"`        // by path
	Missing    []collection.Cell      `json:"missing"`
	Findings   []Finding              `json:"findings"` // warnings and waived errors
	Waivers    []Waiver               `json:"waivers"`
	Definition *collection.Collection `json:"definition"`
}

// ParseManifest reads a manifest, and refuses one whose paths do not follow
// from its definition, so that they are safe to use as file names.
func ParseManifest(data []byte) (*Manifest, error) {
	m := new(Manifest)
	if err := parseVersioned(ManifestFile, data, m, &m.Format, FormatVersion); err != nil {
		return nil, err
	}
	if m.Definition == nil {
		return nil, fault.Rejected.Errorf("%s: it records no definition", ManifestFile)
	}
	if err := m.Definition.Validate(); err != nil {
		return nil, fault.Rejected.Errorf("%s: definition: %w", ManifestFile, err)
	}
	for _, a := range m.Artifacts {
		if cell, err := CellOf(m.Definition, a.Path); err != nil || cell != a.Cell || a.Size < 0 {
			return nil, fault.Rejected.Errorf("%s: %q is not the path of the cell %q", ManifestFile, a.Path, a.Cell)
		}
	}
	SortByPath(m.Artifacts)
	return m, nil
}

func parseVersioned(name string, data []byte, v any, format *int, newest int) error {
	err := json.Unmarshal(data, v)
	if *format > newest {
		return fault.Invalid.Errorf("%s: format %d is newer than this acervo reads (%d); upgrade acervo", name, *format, newest)
	}
	if err != nil {
		return fault.Rejected.Errorf("%s: %w", name, err)
	}
	return nil
}

// CellOf returns the cell that a path in a release fills.
func CellOf(c *collection.Collection, path string) (collection.Cell, error) {
	cell, canonical, ok := c.Match(path)
	if !ok || canonical != path || collection.ValidateFilePath(path) != nil {
		return cell, fault.Invalid.Errorf("%.200q is not a path in a release of %s", path, c.Name)
	}
	return cell, nil
}

// CheckPaths returns a fault.Invalid unless the artifacts, which are in the
// order of paths, can stand together in one release and one folder.
func CheckPaths(c *collection.Collection, artifacts []Artifact) error {
	filled := map[collection.Cell]bool{}
	for i, a := range artifacts {
		switch {
		case filled[a.Cell] && c.ShapeOf(a.Cell) == collection.OneFile:
			return fault.Invalid.Errorf("%s: another file fills the cell %s; remove one", a.Path, a.Cell)
		case i > 0 && artifacts[i-1].Path == a.Path:
			return fault.Invalid.Errorf("%s is listed twice; remove one", a.Path)
		case len(Under(artifacts, a.Path+"/")) > 0:
			return fault.Invalid.Errorf("%s is also the folder of other files; rename it", a.Path)
		}
		filled[a.Cell] = true
	}
	return nil
}

// OwnFiles lists the files that acervo added to the release.
func (m *Manifest) OwnFiles() []string {
	return slices.DeleteFunc(slices.Clone(OwnFiles), func(path string) bool {
		_, isArtifact := m.Artifact(path)
		return isArtifact
	})
}

// GeneratesReadme reports whether the release's README is acervo's, rather than the maintainer's.
func (m *Manifest) GeneratesReadme() bool {
	_, ok := m.Artifact(ReadmeFile)
	return !ok
}

// Artifact finds an artifact by its path.
func (m *Manifest) Artifact(path string) (Artifact, bool) { return Find(m.Artifacts, path) }

// NoFile is the fault.NotFound for a path that the release lacks.
func (m *Manifest) NoFile(path string) error {
	return fault.NotFound.Errorf("%s has no file %.200q; `acervo ls %[1]s` lists its paths", m.Release, path)
}
