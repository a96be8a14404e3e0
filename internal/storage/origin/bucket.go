package origin

import (
	"context"
	"errors"
	"io"
	"net/url"
	"path"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/s3"
)

// A bucket is a collection on S3, which is reached as the AWS tools would reach it.
type bucket struct {
	*s3.Bucket // the mirror's root, or the collection's folder in it
	collection string
}

func newBucket(u *url.URL, collection string) bucket {
	return bucket{s3.New(s3.Config{Bucket: u.Host, Prefix: u.Path, Stall: patience}), collection}
}

func (b bucket) Open(ctx context.Context, release, file string, part Range) (io.ReadCloser, error) {
	body, err := b.open(ctx, path.Join(b.collection, release, file), part)
	if errors.Is(err, fault.NotFound) {
		if body, err := b.open(ctx, path.Join(release, file), part); err == nil || errors.Is(err, fault.Unavailable) {
			return body, err
		}
	}
	return body, err
}

func (b bucket) open(ctx context.Context, key string, part Range) (io.ReadCloser, error) {
	if part == (Range{}) {
		return b.Get(ctx, key) // whose refusal, unlike a HEAD's, tells a missing bucket from a missing key
	}
	object, err := b.Bucket.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	return object.Section(part.Offset, part.Length), nil
}
