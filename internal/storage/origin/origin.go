// Package origin reads a collection from anywhere that keeps the one layout: a
// daemon, or any mirror. It believes nothing that is not signed.
package origin

import (
	"context"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// An Origin holds one collection. It is safe for concurrent use.
type Origin interface {
	// Open reads RELEASE/PATH, or with no release a file beside the releases.
	// What is not there is a fault.NotFound, and a failure that may pass is a
	// fault.Unavailable.
	Open(ctx context.Context, release, path string, part Range) (io.ReadCloser, error)
	// String returns the origin's URL, with no credentials.
	String() string
}

// A Range is a part of a file. The zero Range is all of it.
type Range struct{ Offset, Length int64 }

// ErrNoRanges says that an origin can only send whole files.
var ErrNoRanges = errors.New("it cannot send part of a file")

// Parse returns the origin of a collection, given a mirror's root or the
// collection's folder in it.
func Parse(root, collection string) (Origin, error) {
	if id, ok := hubID(root); ok {
		return newHubRepo(id, collection)
	}
	u, err := url.Parse(root)
	switch {
	case !strings.Contains(root, "://"):
		return folderAt(root, collection)
	case err != nil:
		return nil, fault.Invalid.Errorf("--from is not a URL: %w", errors.Unwrap(err))
	case u.Scheme == "file":
		name := u.Host + u.Path
		if drive := strings.TrimPrefix(name, "/"); filepath.VolumeName(drive) != "" { // file:///C:/models
			name = drive
		}
		return folderAt(filepath.FromSlash(name), collection)
	case u.Scheme == "http" || u.Scheme == "https":
		return newWeb(u, collection), nil
	case u.Scheme == "s3" && u.Host != "":
		return newBucket(u, collection), nil
	default:
		return nil, fault.Invalid.Errorf("--from cannot read %s://; give a folder, an http, https or file URL, s3://BUCKET/PREFIX or hf://OWNER/NAME", u.Scheme)
	}
}
