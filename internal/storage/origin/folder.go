package origin

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// A folder is a collection's folder on this machine.
type folder string

func folderAt(root, collection string) (Origin, error) {
	dir, err := filepath.Abs(root)
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	// One release's folder stays as it was given, for noIndex to recognise.
	isRelease := has(release.ManifestFile) && !has(collection)
	if !has(release.IndexFile) && !isRelease {
		dir = filepath.Join(dir, collection)
	}
	return folder(dir), err
}

func (f folder) String() string { return "file://" + filepath.ToSlash(string(f)) }

func (f folder) Open(_ context.Context, release, path string, part Range) (io.ReadCloser, error) {
	name := filepath.Join(string(f), release, filepath.FromSlash(path))
	// Opening a named pipe would wait for ever.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fault.NotFound.Errorf("its %s is not a file", filepath.Join(release, path))
	}
	file, err := os.Open(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.NotFound.Errorf("it has no %s", filepath.Join(release, path))
	case err != nil:
		return nil, err
	case part == Range{}:
		return file, nil
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, part.Offset, part.Length), file}, nil
}
