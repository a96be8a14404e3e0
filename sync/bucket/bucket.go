// Package bucket keeps a mirror on S3, or on a store that speaks its protocol.
package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/internal/storage/s3"
	"github.com/ingeotec/acervo/sync"
)

const (
	partsAtOnce = 4  // of each file
	statsAtOnce = 16 // requests without a body, which mostly wait
)

// A Mirror keeps PREFIX/COLLECTION/RELEASE/PATH.
type Mirror struct {
	bucket      *s3.Bucket
	publicURL   *url.URL
	contentType func(path string) string
}

// New returns the mirror in a bucket. publicURL is where anyone can read its prefix, or nil.
func New(bucket *s3.Bucket, publicURL *url.URL, contentType func(path string) string) *Mirror {
	return &Mirror{bucket, publicURL, contentType}
}

// About implements sync.Mirror.
func (m *Mirror) About(string) sync.About {
	return sync.About{Location: m.bucket.Location(), Public: m.publicURL != nil}
}

// Link implements sync.Mirror.
func (m *Mirror) Link(at sync.Place, path string) string { return at.URL(m.publicURL, path) }

// Begin implements sync.Mirror. A bucket has no folders to make.
func (m *Mirror) Begin(context.Context, string) error { return nil }

// Stat implements sync.Mirror. It asks for each object, since a listing has no checksums.
func (m *Mirror) Stat(ctx context.Context, at sync.Place, paths []string) (map[string]sync.Copy, error) {
	infos, err := each(ctx, len(paths), statsAtOnce, func(ctx context.Context, i int) (*s3.Info, error) {
		info, err := m.bucket.Stat(ctx, at.Key(paths[i]))
		if errors.Is(err, fault.NotFound) {
			return nil, nil
		}
		return &info, err
	})
	if err != nil {
		return nil, err
	}
	copies := make(map[string]sync.Copy, len(paths))
	for i, info := range infos {
		if info != nil {
			copies[paths[i]] = sync.Copy{Size: info.Size, Version: fmt.Sprint(info.ETag, " ", info.Modified.Unix()), CRC: info.CRC}
		}
	}
	return copies, nil
}

// Open implements sync.Mirror.
func (m *Mirror) Open(ctx context.Context, at sync.Place, path string) (io.ReadCloser, error) {
	body, err := m.bucket.Get(ctx, at.Key(path))
	if s3.Withheld(err) {
		return nil, sync.WithheldError{Reason: err}
	}
	return body, err
}

// Put implements sync.Mirror. An upload in parts that is cut short is left for
// the next Put to continue, unless waiting cannot help it.
func (m *Mirror) Put(ctx context.Context, at sync.Place, f sync.File) error {
	key := at.Key(f.Path)
	if f.Twin != nil && m.contentType(f.Twin.Path) == m.contentType(f.Path) {
		// Whatever keeps the service from copying, the bytes can still be sent.
		if err := m.copy(ctx, key, f); err == nil || errors.Is(err, fault.Unavailable) {
			return err
		}
	}
	if f.Size <= blob.PartSize {
		return m.bucket.Put(ctx, key, m.contentType(f.Path), s3.Body{
			Size: f.Size, CRC: f.Checksums.Whole(), Open: func() (io.ReadCloser, error) { return f.Open(ctx) },
		})
	}
	err := m.sendParts(ctx, key, f)
	if err != nil && !errors.Is(err, fault.Unavailable) && ctx.Err() == nil {
		_ = m.bucket.Abort(ctx, key)
	}
	return err
}

func (m *Mirror) sendParts(ctx context.Context, key string, f sync.File) error {
	upload, err := m.bucket.Resume(ctx, key, m.contentType(f.Path))
	if err != nil {
		return err
	}
	parts, err := each(ctx, len(f.Checksums.Parts), partsAtOnce, func(ctx context.Context, i int) (s3.Part, error) {
		return m.bucket.Send(ctx, upload, i, part(ctx, f, i))
	})
	if err != nil {
		return err
	}
	return m.bucket.Complete(ctx, upload, parts, f.Size, f.Checksums.Whole())
}

func part(ctx context.Context, f sync.File, i int) s3.Body {
	return s3.Body{Size: f.PartSize(i), CRC: f.Checksums.Parts[i], Open: func() (io.ReadCloser, error) { return f.Part(ctx, i) }}
}

func (m *Mirror) copy(ctx context.Context, key string, f sync.File) error {
	from := f.Twin.Key(f.Twin.Path)
	if f.Size <= blob.PartSize {
		return m.bucket.Copy(ctx, from, key)
	}
	err := m.copyParts(ctx, m.bucket.Begin, from, key, f)
	if errors.Is(err, fault.Invalid) {
		err = m.copyParts(ctx, m.bucket.BeginPlain, from, key, f)
	}
	if errors.Is(err, fault.Invalid) {
		err = m.bucket.Copy(ctx, from, key) // Google Cloud Storage copies no parts, but whole objects of any size
	}
	return err
}

// copyParts has no limit of 5 GB, and makes no request that runs for minutes.
func (m *Mirror) copyParts(ctx context.Context, begin func(context.Context, string, string) (s3.Upload, error), from, key string, f sync.File) error {
	upload, err := begin(ctx, key, m.contentType(f.Path))
	if err != nil {
		return err
	}
	parts, err := each(ctx, len(f.Checksums.Parts), partsAtOnce, func(ctx context.Context, i int) (s3.Part, error) {
		return m.bucket.CopyPart(ctx, upload, i, part(ctx, f, i), from, int64(i)*blob.PartSize)
	})
	if err == nil {
		err = m.bucket.Complete(ctx, upload, parts, f.Size, f.Checksums.Whole())
	}
	if err != nil {
		_ = m.bucket.Drop(ctx, upload) // or else the key's next upload will
	}
	return err
}

// Commit implements sync.Mirror. An object is there as soon as it is put.
func (m *Mirror) Commit(context.Context, sync.Place, []sync.File) error { return nil }

// Erase implements sync.Mirror.
func (m *Mirror) Erase(ctx context.Context, at sync.Place, f sync.File) (string, error) {
	return m.bucket.Erase(ctx, at.Key(f.Path))
}

// each collects do(0) to do(n-1), running so many at once, or the first error.
func each[T any](ctx context.Context, n, atOnce int, do func(context.Context, int) (T, error)) ([]T, error) {
	results := make([]T, n)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i := range n {
		group.Go(func() (err error) {
			results[i], err = do(ctx, i)
			return err
		})
	}
	return results, group.Wait()
}
