// Package sync brings mirrors to what the catalog says, verifies them and
// repairs them. Each kind of mirror is a subfolder that fills one interface.
//
// A change queues a job for each mirror (jobs.go). The job takes the mirror's lease and
// makes a pass (pass.go), which checks whose mirror it is (owner.go), takes in what it
// knows and the catalog does not (catchup.go), sends the releases that it lacks (send.go)
// and replaces its index (index.go). A scrub (scrub.go) reads copies back.
package sync

import (
	"context"
	"io"
	"net/url"
	"path"

	"github.com/ingeotec/acervo/internal/base/transport"
)

// A Mirror is an outside place that holds copies of releases. It only moves
// bytes: what to send, and what counts as sound, is decided above it.
//
// Every method may be repeated, and all but Commit and Erase are called side
// by side. A mirror retries brief faults itself. Its errors read well to a
// maintainer, hold no secret, and are a fault.Unavailable if waiting may help;
// one that wraps a *backoff.RetryAfterError says for how long.
type Mirror interface {
	// About describes where a collection is kept. It makes no request.
	About(collection string) About
	// Link returns the URL at which anyone can download a file, or "" if the
	// mirror is private. It makes no request.
	Link(at Place, path string) string

	// Begin makes room for a collection that the mirror has never been sent.
	Begin(ctx context.Context, collection string) error
	// Claim writes a collection's MarkFile, unless it has one. Of two that race, one wins.
	Claim(ctx context.Context, collection string, mark []byte) error

	// Collections names what may be collections, or gives errors.ErrUnsupported.
	Collections(ctx context.Context) ([]string, error)
	// Releases names what may be releases of a collection.
	Releases(ctx context.Context, collection string) ([]string, error)

	// Stat says what the mirror holds at some paths, and leaves out those at
	// which it holds nothing. It reads no file.
	Stat(ctx context.Context, at Place, paths []string) (map[string]Copy, error)
	// Open reads a copy, or gives a fault.NotFound or a WithheldError.
	Open(ctx context.Context, at Place, path string) (io.ReadCloser, error)

	// Put sends a file, to replace whatever is at its path. If it fails, that
	// stays as it was. A mirror that works in commits shows nothing of the
	// file, and need send nothing, until Commit.
	Put(ctx context.Context, at Place, f File) error
	// Commit makes sure that readers see the files that were Put, and leaves
	// the place's other files as they are. The index is committed again after
	// each commit to one of its releases, whether or not it has changed.
	Commit(ctx context.Context, at Place, files []File) error
	// Erase removes a file, if it is there, and every trace of its bytes that it
	// can. It says in plain words what it had to leave, or returns "".
	Erase(ctx context.Context, at Place, f File) (remains string, err error)
}

// A Batcher is a Mirror that takes many small files at once for less than it takes each.
type Batcher interface {
	// PutAll is Put for files that fit in memory together. If it fails, some may have been put.
	PutAll(ctx context.Context, at Place, files []File) error
}

// MarkFile lies beside a collection's index, and holds the identity of the catalog that writes there.
const MarkFile = ".acervo-catalog"

// A WithheldError says that a mirror has a copy but will not serve it for now,
// as from an archive or over a quota. That is no sign of damage.
type WithheldError struct{ Reason error }

func (e WithheldError) Error() string { return e.Reason.Error() }
func (e WithheldError) Unwrap() error { return e.Reason }

// About is what a mirror says of itself.
type About struct {
	Location string // for people, such as s3://models/public
	Public   bool
	Local    bool // reading costs nothing, so copies are read back as they are made
	Limits   Limits
}

// A Place is a release on a mirror. Without a release, it is where the
// collection's index and the index's signature lie.
type Place struct{ Collection, Release string }

// Key returns a file's name in the layout that the daemon serves.
func (p Place) Key(file string) string { return path.Join(p.Collection, p.Release, file) }

// URL returns a file's address under base, or "" if base is nil.
func (p Place) URL(base *url.URL, file string) string {
	if base == nil {
		return ""
	}
	return transport.Below(base, p.Key(file))
}

// A Copy is what a mirror says of a file without reading it.
type Copy struct {
	Size int64
	// Version changes when the file is written again, and not otherwise.
	Version string
	// CRC is the CRC-64/NVME that the service computed over the bytes that it
	// stored, or nil. Nothing that an uploader declared belongs here.
	CRC *uint64
}
