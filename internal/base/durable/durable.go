// Package durable puts files in place whole or not at all, and on the disk
// before it says so.
package durable

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
	"unsafe"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fanout"
)

// A File is being written under a temporary name. Commit gives it its real one.
type File struct {
	file     *os.File
	size     int64
	direct   bool
	finished bool // committed or discarded, so its temporary name may now be another writer's
	flusher  *flusher
}

func newFile(file *os.File, size int64) *File {
	return &File{file: file, size: size, flusher: newFlusher(file.Sync)}
}

// create starts a temporary file beside name. Where it can, it uses the same
// one each time, so that writing again clears what a killed process left.
func create(name string, perm fs.FileMode) (*File, error) {
	dir := filepath.Dir(name)
	if err := MkdirAll(dir); err != nil {
		return nil, err
	}
	if f := takeOver(filepath.Join(dir, ".acervo-"+digest.Of([]byte(filepath.Base(name))).Short()+".tmp"), perm); f != nil {
		return f, nil
	}
	return Resume(filepath.Join(dir, ".acervo-"+rand.Text()+".tmp"), perm)
}

// Resume opens the temporary file of that name, or starts it. Writes continue
// at its end.
func Resume(name string, perm fs.FileMode) (*File, error) {
	if err := MkdirAll(filepath.Dir(name)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, perm)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return newFile(file, size), nil
}

// Size returns the number of bytes that the file holds.
func (f *File) Size() int64 { return f.size }

// Rewind drops all but the first size bytes, and returns a reader of those.
// Finish with the reader before the next Write.
func (f *File) Rewind(size int64) (io.Reader, error) {
	f.bypassCache(false)
	f.size = size
	return io.NewSectionReader(f.file, 0, size), f.file.Truncate(size)
}

// Write appends p. The chunks of fanout.CopyToDisk go past the page cache,
// which for gigabytes is several times faster than filling it and flushing it.
func (f *File) Write(p []byte) (int, error) {
	address := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(p))))
	f.bypassCache(len(p) >= 1<<20 && (address|uint64(len(p))|uint64(f.size))%fanout.Align == 0)
	start := time.Now()
	n, err := f.file.WriteAt(p, f.size)
	f.flusher.wrote(n, time.Since(start))
	f.size += int64(n)
	return n, err
}

func (f *File) bypassCache(on bool) {
	if on != f.direct {
		setDirect(f.file, on)
		f.direct = on
	}
}

// flush discards a file that it fails on. The disk may have lost some of it, which neither
// reading it from the cache nor flushing it again would show.
func (f *File) flush() error {
	err := errors.Join(f.flusher.wait(), f.file.Sync())
	if err != nil {
		f.Discard()
	}
	return err
}

// Commit flushes the file, renames it to name and flushes name's folder, which
// is made if need be.
func (f *File) Commit(name string) error {
	dir := filepath.Dir(name)
	if err := f.flush(); err != nil {
		return err
	}
	if err := MkdirAll(dir); err != nil {
		return err
	}
	if err := closeAround(f.file, func() error { return os.Rename(f.file.Name(), name) }); err != nil {
		return err
	}
	f.finished = true
	return SyncDir(dir)
}

// Close leaves an uncommitted file for Resume, unless the disk may have lost some of it.
func (f *File) Close() {
	if f.flusher.wait() != nil {
		f.Discard()
	}
	_ = f.file.Close()
}

// Discard removes an uncommitted file.
func (f *File) Discard() {
	if f.finished {
		return
	}
	f.finished = true
	_ = f.flusher.wait() // the bytes are not wanted
	_ = closeAround(f.file, func() error { return os.Remove(f.file.Name()) })
}

// Write replaces the named file with what write produces, or leaves it as it was.
func Write(name string, perm fs.FileMode, write func(io.Writer) error) error {
	f, err := create(name, perm)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := write(f); err != nil {
		return err
	}
	return f.Commit(name)
}

// WriteFile is Write for bytes at hand.
func WriteFile(name string, data []byte, perm fs.FileMode) error {
	return Write(name, perm, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// MkdirAll is os.MkdirAll, with each new folder flushed into its parent.
func MkdirAll(dir string) error {
	making.Lock()
	defer making.Unlock()
	return mkdirAll(dir)
}

// making keeps a writer from relying on a folder that another has yet to flush.
var making sync.Mutex

func mkdirAll(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := mkdirAll(parent); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncDir(parent)
}
