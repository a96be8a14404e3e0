// Package blob stores bytes under their digest, so equal bytes are stored once.
package blob

import (
	"context"
	"io"
	"iter"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// A Store holds blobs and the unfinished uploads of blobs. It is safe for
// concurrent use, and a process may be killed at any point of any method.
type Store interface {
	Notes

	// String says where the store is, for people.
	String() string

	// Put stores the bytes that r gives from offset on, after those of an
	// unfinished upload. The offset is 0, or what Received returned.
	//
	// When Put succeeds, the blob is verified and durable, and has replaced any
	// earlier copy. If r fails, what came is kept for the next Put. Wrong bytes
	// are a fault.Mismatch, and nothing of them is kept. Another Put of the same
	// blob under way, or an offset that no longer holds, may give fault.Busy.
	Put(ctx context.Context, want digest.Ref, offset int64, r io.Reader) (Checksums, error)

	// PutAll is Put for many small blobs at once, each with a digest of its own.
	// If it fails, some may have been stored.
	PutAll(ctx context.Context, blobs []Small) error

	// Received returns the offset at which an unfinished upload can continue.
	Received(ctx context.Context, d digest.Digest) (int64, error)

	// Open reads a blob, without verifying it, or returns a fault.NotFound. The
	// file is also an io.Seeker.
	Open(ctx context.Context, d digest.Digest) (release.File, error)

	// SignedURL returns an address from which anyone can GET a blob for an hour, with those
	// headers. It makes no request. A store that only the daemon can read returns "".
	SignedURL(ctx context.Context, d digest.Digest, contentType, disposition string) (string, error)

	// Remove deletes a blob and its unfinished upload, whichever exist.
	Remove(ctx context.Context, d digest.Digest) error

	// Erase is Remove for bytes that are withdrawn. It says in plain words what the
	// store may still hold of them, as a bucket with versions may, or returns "".
	Erase(ctx context.Context, d digest.Digest) (remains string, err error)

	// Abandon deletes an unfinished upload, if there is one, and keeps the blob.
	Abandon(ctx context.Context, d digest.Digest) error

	// List yields the blobs and the unfinished uploads, in no order.
	List(ctx context.Context) iter.Seq2[Entry, error]
}

// A Small is a blob in memory, whose bytes are known to fit its digest.
type Small struct {
	ref  digest.Ref
	data []byte
}

// NewSmall returns a fault.Mismatch unless data is the bytes that are wanted.
func NewSmall(want digest.Ref, data []byte) (Small, error) {
	hasher := digest.NewHasher()
	_, _ = hasher.Write(data) // it never fails
	return Small{want, data}, hasher.Verify(want)
}

// Checksums returns what Put would.
func (s Small) Checksums() (sums Checksums) {
	_, _ = sums.Write(s.data) // it never fails
	return sums
}

// An Entry is a blob or an unfinished upload.
type Entry struct {
	Digest     digest.Digest
	Size       int64
	Modified   time.Time
	Unfinished bool
}

var errDropped = fault.Busy.Errorf("the upload was finished or dropped by someone else")
