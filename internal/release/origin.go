package release

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// OriginsFile names the file in which a folder records, a line of JSON each,
// where its imported files came from.
const OriginsFile = ".acervo-origins.jsonl"

// A Provenance is the URL that some bytes were imported from.
type Provenance struct {
	Path string `json:"path"` // in a release
	digest.Ref
	URL string `json:"url"`
}

// Record adds the provenance to those of a folder.
func (o Provenance) Record(dir string) error {
	line, err := json.Marshal(o)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, OriginsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	// The line end goes first, to close a line that a crash left unfinished.
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Sync(), file.Close())
}

func (f *Folder) readOrigins(dir string) error {
	data, err := os.ReadFile(filepath.Join(dir, OriginsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for line := range bytes.Lines(data) {
		if o := new(Provenance); json.Unmarshal(line, o) == nil {
			f.origins[o.Path] = *o
		}
	}
	return err
}

// OriginOf returns the URL that an artifact was imported from, unless it has
// been replaced since. Until the artifact has a digest, its size must tell.
func (f *Folder) OriginOf(a Artifact) string {
	if o := f.origins[a.Path]; o.Size == a.Size && (a.Digest == o.Digest || a.Digest == digest.Digest{}) {
		return o.URL
	}
	return ""
}
