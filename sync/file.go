package sync

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/minio/crc64nvme"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// A File is on its way to a mirror.
type File struct {
	Path string
	digest.Ref
	Checksums blob.Checksums
	// Twin, if not nil, is a sound copy of the same bytes on the same mirror,
	// which the mirror may copy in place of reading the file.
	Twin *Twin
	// Repair says that the mirror was found to hold wrong bytes for this file,
	// so a claim that it has them already is not to be believed.
	Repair bool

	read func(ctx context.Context, offset, length int64) (io.ReadCloser, error)
}

// A Twin locates a copy.
type Twin struct {
	Place
	Path string
}

// FileOf returns a File of bytes at hand.
func FileOf(path string, data []byte) File {
	f := File{Path: path, Ref: digest.RefOf(data), read: func(_ context.Context, offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(data[offset : offset+length])), nil
	}}
	_, _ = f.Checksums.Write(data)
	return f
}

// Through returns a File whose bytes pass through wrap whenever it is read.
func (f File) Through(wrap func(io.Reader) io.Reader) File {
	read := f.read
	f.read = func(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
		r, err := read(ctx, offset, length)
		if err != nil {
			return nil, err
		}
		return readCloser{wrap(r), r}, nil
	}
	return f
}

type readCloser struct {
	io.Reader
	io.Closer
}

// Open reads the whole file. If the daemon's own bytes are damaged, the reader
// gives a fault.Mismatch in place of the last of them, so no upload completes.
func (f File) Open(ctx context.Context) (io.ReadCloser, error) {
	return f.checked(ctx, 0, f.Size, f.Checksums.Whole())
}

// PartSize returns the size of the part that has the checksum Checksums.Parts[i].
func (f File) PartSize(i int) int64 { return min(blob.PartSize, f.Size-int64(i)*blob.PartSize) }

// Part is Open for one part.
func (f File) Part(ctx context.Context, i int) (io.ReadCloser, error) {
	return f.checked(ctx, int64(i)*blob.PartSize, f.PartSize(i), f.Checksums.Parts[i])
}

func (f File) checked(ctx context.Context, offset, length int64, crc uint64) (io.ReadCloser, error) {
	r, err := f.read(ctx, offset, length)
	if err != nil {
		return nil, err
	}
	return &checked{ReadCloser: r, file: f.Ref, left: length, want: crc}, nil
}

type checked struct {
	io.ReadCloser
	file      digest.Ref
	left      int64
	got, want uint64
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.left -= int64(n)
	c.got = crc64nvme.Update(c.got, p[:n])
	wrong := c.left == 0 && c.got != c.want
	short := c.left > 0 && errors.Is(err, io.EOF)
	if wrong || short {
		return 0, fault.Mismatch.Errorf("%w", damageError{c.file})
	}
	return n, err
}

// A damageError says that the store has lost a blob, or holds wrong bytes for it.
type damageError struct{ digest.Ref }

func (e damageError) Error() string {
	return "the daemon's own copy of " + e.Digest.Short() + " is damaged"
}

// Range reads some of the file, unchecked. It may be called many times, and
// side by side. A mirror that sends ranges calls Verify before it completes the upload.
func (f File) Range(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
	return f.read(ctx, offset, length)
}

// Verify gives a fault.Mismatch if the daemon's own bytes are damaged.
func (f File) Verify(ctx context.Context) error {
	r, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(io.Discard, r)
	return err
}
