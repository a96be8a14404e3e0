package blob

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"path"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/s3"
)

// S3 is a Store in a bucket that any number of daemons share. A blob is
// sha256/DIGEST. An unfinished upload is a multipart upload of that key, with a
// checkpoint at uploads/DIGEST from which any daemon can continue it.
type S3 struct{ bucket *s3.Bucket }

// NewS3 returns the store in a bucket.
func NewS3(bucket *s3.Bucket) *S3 { return &S3{bucket} }

func (s *S3) String() string { return s.bucket.String() }

const blobsPrefix, uploadsPrefix = "sha256/", "uploads/"

func blobKey(d digest.Digest) string   { return blobsPrefix + d.String() }
func uploadKey(d digest.Digest) string { return uploadsPrefix + d.String() }

// checkpoint returns how far an upload has come: nowhere, if none is recorded.
func (s *S3) checkpoint(ctx context.Context, d digest.Digest) (c checkpoint, _ error) {
	data, err := s.bucket.ReadFile(ctx, uploadKey(d))
	if err != nil && !errors.Is(err, fault.NotFound) {
		return c, err
	}
	if json.Unmarshal(data, &c) != nil {
		return checkpoint{}, nil
	}
	return c, nil
}

// Received implements Store.
func (s *S3) Received(ctx context.Context, d digest.Digest) (int64, error) {
	c, err := s.checkpoint(ctx, d)
	return c.Sums.Size, err
}

// Open implements Store.
func (s *S3) Open(ctx context.Context, d digest.Digest) (release.File, error) {
	object, err := s.bucket.Open(ctx, blobKey(d))
	if errors.Is(err, fault.NotFound) {
		return nil, fault.NotFound.Errorf("the blob %s is not in the store", d.Short())
	}
	if err != nil {
		return nil, err
	}
	return object, nil
}

// SignedURL implements Store.
func (s *S3) SignedURL(ctx context.Context, d digest.Digest, contentType, disposition string) (string, error) {
	return s.bucket.SignedURL(ctx, blobKey(d), contentType, disposition, time.Hour)
}

// Remove implements Store.
func (s *S3) Remove(ctx context.Context, d digest.Digest) error {
	_, err := s.Erase(ctx, d)
	return err
}

// Abandon implements Store. The checkpoint goes last, since List goes by it.
func (s *S3) Abandon(ctx context.Context, d digest.Digest) error {
	if err := s.bucket.Abort(ctx, blobKey(d)); err != nil {
		return err
	}
	return s.bucket.Delete(ctx, uploadKey(d))
}

// Erase implements Store.
func (s *S3) Erase(ctx context.Context, d digest.Digest) (remains string, err error) {
	if remains, err = s.bucket.Erase(ctx, blobKey(d)); err != nil {
		return "", err
	}
	return remains, s.bucket.Delete(ctx, uploadKey(d))
}

// List implements Store. An unfinished upload has the size that it has received.
func (s *S3) List(ctx context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for _, prefix := range []string{blobsPrefix, uploadsPrefix} {
			for info, err := range s.bucket.List(ctx, prefix) {
				d, foreign := digest.Parse(path.Base(info.Key))
				if err == nil && foreign != nil {
					continue
				}
				if err == nil && prefix == uploadsPrefix {
					info.Size, err = s.Received(ctx, d)
				}
				if !yield(Entry{d, info.Size, info.Modified, prefix == uploadsPrefix}, err) || err != nil {
					return
				}
			}
		}
	}
}

// Section reads some of a store's open blob, in one request if it is remote.
// Closing it closes the blob.
func Section(file release.File, offset, length int64) io.ReadCloser {
	if object, ok := file.(*s3.Object); ok {
		return object.Section(offset, length) // the object itself holds nothing until it is read
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, offset, length), file}
}
