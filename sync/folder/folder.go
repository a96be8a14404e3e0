// Package folder keeps a mirror in a folder, such as a mounted NAS.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/stamp"
	"github.com/ingeotec/acervo/sync"
)

// A Mirror keeps ROOT/COLLECTION/RELEASE/PATH. Releases share an unchanged
// file through hard links, where the file system has them.
type Mirror struct {
	Root      string
	PublicURL *url.URL // where a web server shows Root, or nil
}

// About implements sync.Mirror.
func (m Mirror) About(string) sync.About {
	return sync.About{Location: m.Root, Public: m.PublicURL != nil, Local: true}
}

// Link implements sync.Mirror.
func (m Mirror) Link(at sync.Place, path string) string { return at.URL(m.PublicURL, path) }

func (m Mirror) name(at sync.Place, path string) string {
	return filepath.Join(m.Root, filepath.FromSlash(at.Key(path)))
}

// Begin implements sync.Mirror. Nothing else makes a collection's folder, and
// nothing makes the root: that it is there is the sign that its disk is.
func (m Mirror) Begin(_ context.Context, collection string) error {
	if err := m.rootMounted(); err != nil {
		return err
	}
	dir := filepath.Join(m.Root, collection)
	if durable.BareMountPoint(m.Root) {
		return fault.Unavailable.Errorf("no disk is mounted on %s; mount it or, to keep the mirror on the system's own disk, make the folder %s", m.Root, dir)
	}
	return durable.MkdirAll(dir)
}

// Claim implements sync.Mirror.
func (m Mirror) Claim(_ context.Context, collection string, mark []byte) error {
	at := sync.Place{Collection: collection}
	if err := m.mounted(at); err != nil {
		return err
	}
	return durable.CreateFile(m.name(at, sync.MarkFile), mark, 0o644)
}

// Collections implements sync.Mirror.
func (m Mirror) Collections(context.Context) ([]string, error) {
	if err := m.rootMounted(); err != nil {
		return nil, err
	}
	return folders(m.Root)
}

// Releases implements sync.Mirror.
func (m Mirror) Releases(_ context.Context, collection string) ([]string, error) {
	if err := m.mounted(sync.Place{Collection: collection}); err != nil {
		return nil, err
	}
	return folders(filepath.Join(m.Root, collection))
}

// folders names the folders in dir, and the links that may lead to one.
func folders(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (m Mirror) rootMounted() error {
	if err := durable.Mounted(m.Root); err != nil {
		return err
	}
	_, err := os.Stat(m.Root)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Unavailable.Errorf("the folder %s is not there; mount its disk or, if the mirror is new, make the folder", m.Root)
	}
	return err
}

// mounted refuses a collection whose folder has vanished. Its disk is most likely not
// mounted, so its files are not lost or erased, and new ones would fill another disk.
func (m Mirror) mounted(at sync.Place) error {
	dir := filepath.Join(m.Root, at.Collection)
	_, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Unavailable.Errorf("the folder %s is gone; mount its disk or, to have it filled anew, make the folder. "+
			"If a disk was mounted over it, first unmount that and delete the folder, or withdrawals will miss the files beneath", dir)
	}
	return err
}

// unfinished names a file while it is written. The name is the same each time,
// so that the next attempt clears what a killed one left.
func unfinished(name string) string {
	const maxName = 255 // bytes, as most file systems have it
	dir, base := filepath.Split(name)
	if len(base) > maxName-len("..part") {
		base = digest.Of([]byte(base)).Short()
	}
	return filepath.Join(dir, "."+base+".part")
}

// Stat implements sync.Mirror.
func (m Mirror) Stat(_ context.Context, at sync.Place, paths []string) (map[string]sync.Copy, error) {
	copies := make(map[string]sync.Copy, len(paths))
	for _, path := range paths {
		info, err := os.Stat(m.name(at, path))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		// Not the change time, which each new hard link moves.
		s := stamp.Of(info)
		copies[path] = sync.Copy{Size: s.Size, Version: fmt.Sprintf("%d %d", s.Inode, s.Modified)}
	}
	return copies, m.mounted(at)
}

// Open implements sync.Mirror.
func (m Mirror) Open(_ context.Context, at sync.Place, path string) (io.ReadCloser, error) {
	file, err := os.Open(m.name(at, path))
	if errors.Is(err, fs.ErrNotExist) {
		if err := m.mounted(at); err != nil {
			return nil, err
		}
		return nil, fault.NotFound.Errorf("%w", err)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Put implements sync.Mirror.
func (m Mirror) Put(ctx context.Context, at sync.Place, f sync.File) error {
	if err := m.mounted(at); err != nil {
		return err
	}
	name := m.name(at, f.Path)
	if err := durable.MkdirAll(filepath.Dir(name)); err != nil {
		return err
	}
	linked, err := m.linkTwin(f, name)
	if err != nil {
		return err
	}
	if linked {
		return durable.SyncDir(filepath.Dir(name))
	}
	r, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	file, err := durable.Resume(unfinished(name), 0o644)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := fanout.CopyToDisk(r, file); err != nil {
		return err
	}
	return file.Commit(name)
}

// linkTwin clears what a killed attempt left, and gives a file's twin the name if
// it has one and the file system can. It flushes nothing.
func (m Mirror) linkTwin(f sync.File, name string) (linked bool, _ error) {
	if err := remove(unfinished(name)); err != nil {
		return false, err
	}
	linked = f.Twin != nil && os.Link(m.name(f.Twin.Place, f.Twin.Path), unfinished(name)) == nil
	if !linked {
		return false, nil
	}
	// A rename onto another link to the same file leaves both names.
	return true, errors.Join(os.Rename(unfinished(name), name), remove(unfinished(name)))
}

// Commit implements sync.Mirror. A file is there as soon as it is put.
func (m Mirror) Commit(context.Context, sync.Place, []sync.File) error { return nil }

// Erase implements sync.Mirror.
func (m Mirror) Erase(_ context.Context, at sync.Place, f sync.File) (string, error) {
	name := m.name(at, f.Path)
	return "", errors.Join(remove(name), remove(unfinished(name)), m.mounted(at))
}

func remove(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
