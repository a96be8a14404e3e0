package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"sync"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// Disk is a Store in a folder that one process owns. A blob is sha256/AB/DIGEST,
// where AB starts the digest, and an unfinished upload is uploads/DIGEST.
type Disk struct {
	dir     string
	writing sync.Map // the digests of uploads under way
}

// NewDisk returns the store in dir, which is made on the first Put.
func NewDisk(dir string) *Disk { return &Disk{dir: dir} }

func (s *Disk) String() string { return s.dir }

func (s *Disk) blobPath(d digest.Digest) string {
	return filepath.Join(s.dir, "sha256", d.String()[:2], d.String())
}

func (s *Disk) uploadPath(d digest.Digest) string {
	return filepath.Join(s.dir, "uploads", d.String())
}

var errBeingWritten = fault.Busy.Errorf("the same bytes are being uploaded by someone else")

// Put implements Store.
func (s *Disk) Put(_ context.Context, want digest.Ref, offset int64, r io.Reader) (Checksums, error) {
	if _, busy := s.writing.LoadOrStore(want.Digest, true); busy {
		return Checksums{}, errBeingWritten
	}
	defer s.writing.Delete(want.Digest)

	var sums Checksums
	err := durable.Complete(s.uploadPath(want.Digest), s.blobPath(want.Digest), want, offset, r, &sums)
	if errors.Is(err, fs.ErrNotExist) {
		err = errDropped
	}
	return sums, err
}

// PutAll implements Store.
func (s *Disk) PutAll(_ context.Context, blobs []Small) error {
	var files []durable.Small
	for _, b := range blobs {
		if _, busy := s.writing.LoadOrStore(b.ref.Digest, true); busy {
			return errBeingWritten
		}
		defer s.writing.Delete(b.ref.Digest) // each is held until all are in place
		files = append(files, durable.Small{Temporary: s.uploadPath(b.ref.Digest), Name: s.blobPath(b.ref.Digest), Data: b.data})
	}
	err := durable.WriteAll(files)
	if errors.Is(err, fs.ErrNotExist) {
		return errDropped
	}
	return err
}

// Received implements Store.
func (s *Disk) Received(_ context.Context, d digest.Digest) (int64, error) {
	return durable.Held(s.uploadPath(d)), nil
}

// Open implements Store. The file is an *os.File, which can be sent with sendfile.
func (s *Disk) Open(_ context.Context, d digest.Digest) (release.File, error) {
	file, err := os.Open(s.blobPath(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.NotFound.Errorf("the blob %s is not in the store", d.Short())
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Remove implements Store.
func (s *Disk) Remove(_ context.Context, d digest.Digest) error {
	return errors.Join(remove(s.uploadPath(d)), remove(s.blobPath(d)))
}

// Erase implements Store.
func (s *Disk) Erase(ctx context.Context, d digest.Digest) (remains string, err error) {
	return "", s.Remove(ctx, d)
}

// SignedURL implements Store. A folder has no address of its own.
func (*Disk) SignedURL(context.Context, digest.Digest, string, string) (string, error) {
	return "", nil
}

// Abandon implements Store.
func (s *Disk) Abandon(_ context.Context, d digest.Digest) error {
	return remove(s.uploadPath(d))
}

// List implements Store. Any folder or blob may be a symbolic link.
func (s *Disk) List(ctx context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		dirs := []string{filepath.Join(s.dir, "uploads")}
		for prefix := range 256 {
			dirs = append(dirs, filepath.Join(s.dir, "sha256", fmt.Sprintf("%02x", prefix)))
		}
		for _, dir := range dirs {
			entries, err := s.entriesIn(dir)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				yield(Entry{}, err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
		}
	}
}

func (s *Disk) entriesIn(dir string) ([]Entry, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, unlessAbsent(err)
	}
	var entries []Entry
	for _, file := range files {
		d, err := digest.Parse(file.Name())
		if err != nil {
			continue // not ours
		}
		path := filepath.Join(dir, file.Name())
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, Entry{Digest: d, Size: info.Size(), Modified: info.ModTime(), Unfinished: path == s.uploadPath(d)})
	}
	return entries, nil
}

// remove looks first, since a read-only disk refuses to remove even what it does not hold.
func remove(name string) error {
	if _, err := os.Lstat(name); err != nil {
		return unlessAbsent(err)
	}
	return unlessAbsent(os.Remove(name))
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
