package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// Info describes an object.
type Info struct {
	Key      string
	Size     int64
	Modified time.Time
	ETag     string  // a sign of change, not a checksum
	CRC      *uint64 // from Stat, where the service computed a CRC-64/NVME of the whole object
}

// Stat describes an object, or gives a fault.NotFound. It needs the right to
// write under the prefix, to learn whether the service's checksums mean anything.
func (b *Bucket) Stat(ctx context.Context, key string) (Info, error) {
	checks, err := b.checks(ctx)
	if err != nil && !errors.Is(err, fault.NoSpace) { // a full bucket can still be looked at
		return Info{}, err
	}
	return b.head(ctx, key, checks)
}

func (b *Bucket) head(ctx context.Context, key string, withCRC bool) (Info, error) {
	in := &sdk.HeadObjectInput{Bucket: b.name(), Key: b.key(key)}
	if withCRC {
		in.ChecksumMode = types.ChecksumModeEnabled
	}
	out, err := call(ctx, b, key, func(c *client) (*sdk.HeadObjectOutput, error) { return c.HeadObject(ctx, in) })
	if errors.Is(err, fault.Unauthorized) {
		if reason := b.whyRefused(ctx, key); reason != nil {
			return Info{}, reason
		}
	}
	if err != nil {
		return Info{}, err
	}
	info := Info{Key: key, Size: aws.ToInt64(out.ContentLength), Modified: aws.ToTime(out.LastModified), ETag: aws.ToString(out.ETag)}
	if withCRC {
		info.CRC = parseCRC(out.ChecksumCRC64NVME)
	}
	return info, nil
}

// whyRefused asks for an object with GET, since the refusal of a HEAD has no body to give its code.
func (b *Bucket) whyRefused(ctx context.Context, key string) error {
	out, err := b.get(ctx, key)
	if err == nil {
		return out.Body.Close()
	}
	if errors.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

func (b *Bucket) get(ctx context.Context, key string) (*sdk.GetObjectOutput, error) {
	return call(ctx, b, key, func(c *client) (*sdk.GetObjectOutput, error) {
		return c.GetObject(ctx, &sdk.GetObjectInput{Bucket: b.name(), Key: b.key(key)})
	})
}

// List yields the objects whose keys start with prefix.
func (b *Bucket) List(ctx context.Context, prefix string) iter.Seq2[Info, error] {
	return func(yield func(Info, error) bool) {
		in := &sdk.ListObjectsV2Input{Bucket: b.name(), Prefix: b.key(prefix)}
		for {
			page, err := call(ctx, b, prefix, func(c *client) (*sdk.ListObjectsV2Output, error) { return c.ListObjectsV2(ctx, in) })
			if err != nil {
				yield(Info{}, err)
				return
			}
			for _, o := range page.Contents {
				key := strings.TrimPrefix(aws.ToString(o.Key), *b.key(""))
				if !yield(Info{Key: key, Size: aws.ToInt64(o.Size), Modified: aws.ToTime(o.LastModified), ETag: aws.ToString(o.ETag)}, nil) {
					return
				}
			}
			if !aws.ToBool(page.IsTruncated) {
				return
			}
			in.ContinuationToken = page.NextContinuationToken
		}
	}
}

// Folders names the folders at the top, up to a thousand, without listing what they hold.
func (b *Bucket) Folders(ctx context.Context) (names []string, _ error) {
	page, err := call(ctx, b, "", func(c *client) (*sdk.ListObjectsV2Output, error) {
		return c.ListObjectsV2(ctx, &sdk.ListObjectsV2Input{Bucket: b.name(), Prefix: b.key(""), Delimiter: new("/")})
	})
	if err != nil {
		return nil, err
	}
	for _, folder := range page.CommonPrefixes {
		names = append(names, path.Base(aws.ToString(folder.Prefix)))
	}
	return names, nil
}

// An Object is open for reading. A read that breaks goes on from where it was.
type Object struct {
	Info

	ctx    context.Context
	bucket *Bucket
	offset int64
	end    int64
	body   io.ReadCloser // from offset to end; nil until it is needed
}

// Open opens an object, or gives a fault.NotFound. To start at an offset, Seek before reading.
func (b *Bucket) Open(ctx context.Context, key string) (*Object, error) {
	info, err := b.head(ctx, key, false)
	if err != nil {
		return nil, err
	}
	return &Object{Info: info, ctx: ctx, bucket: b, end: info.Size}, nil
}

// Get is Open for an object that is to be read from its start, in one request less.
func (b *Bucket) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	out, err := b.get(ctx, key)
	if err != nil {
		return nil, err
	}
	if out.ContentLength == nil { // something on the way sends it in chunks
		_ = out.Body.Close()
		object, err := b.Open(ctx, key)
		if err != nil {
			return nil, err
		}
		return object, nil
	}
	info := Info{Key: key, Size: *out.ContentLength, Modified: aws.ToTime(out.LastModified), ETag: aws.ToString(out.ETag)}
	return &Object{Info: info, ctx: ctx, bucket: b, end: info.Size, body: out.Body}, nil
}

// ReadFile returns a small object's bytes.
func (b *Bucket) ReadFile(ctx context.Context, key string) ([]byte, error) {
	o, err := b.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	defer o.Close()
	return io.ReadAll(o)
}

func (o *Object) Read(p []byte) (int, error) {
	if o.offset >= o.end {
		return 0, io.EOF
	}
	if o.body != nil {
		if n, _ := o.body.Read(p); n > 0 || len(p) == 0 {
			o.offset += int64(n)
			return n, nil
		}
	}
	n, err := call(o.ctx, o.bucket, o.Key, func(c *client) (int, error) {
		_ = o.Close()
		out, err := c.GetObject(o.ctx, &sdk.GetObjectInput{
			Bucket: o.bucket.name(), Key: o.bucket.key(o.Key), IfMatch: &o.ETag, Range: new(byteRange(o.offset, o.end)),
		})
		if err != nil {
			return 0, err
		}
		o.body = out.Body
		return io.ReadAtLeast(o.body, p, min(1, len(p)))
	})
	o.offset += int64(n)
	return n, err
}

func byteRange(start, end int64) string { return fmt.Sprintf("bytes=%d-%d", start, end-1) }

// Section reads some of the object in a request of its own.
func (o *Object) Section(offset, length int64) io.ReadCloser {
	return &Object{Info: o.Info, ctx: o.ctx, bucket: o.bucket, offset: offset, end: min(offset+length, o.Size)}
}

// ReadAt implements io.ReaderAt, at the cost of a request.
func (o *Object) ReadAt(p []byte, offset int64) (int, error) {
	section := o.Section(offset, int64(len(p)))
	defer section.Close()
	n, err := io.ReadFull(section, p)
	if err != nil && offset+int64(n) >= o.Size {
		err = io.EOF
	}
	return n, err
}

// Seek implements io.Seeker.
func (o *Object) Seek(offset int64, whence int) (int64, error) {
	offset += [...]int64{io.SeekStart: 0, io.SeekCurrent: o.offset, io.SeekEnd: o.Size}[whence]
	if offset < 0 {
		return 0, errors.New("seek before the start of an object")
	}
	if offset != o.offset {
		_ = o.Close()
		o.offset = offset
	}
	return offset, nil
}

// Close ends the request under way, if any.
func (o *Object) Close() error {
	if o.body != nil {
		_ = o.body.Close()
		o.body = nil
	}
	return nil
}

// SignedURL returns an address from which anyone can GET an object for a while,
// with the given Content-Type and Content-Disposition.
func (b *Bucket) SignedURL(ctx context.Context, key, contentType, disposition string, valid time.Duration) (string, error) {
	c, err := b.connect(ctx)
	if err != nil {
		return "", err
	}
	signed, err := sdk.NewPresignClient(c.Client).PresignGetObject(ctx, &sdk.GetObjectInput{
		Bucket: b.name(), Key: b.key(key), ResponseContentType: &contentType, ResponseContentDisposition: &disposition,
	}, sdk.WithPresignExpires(valid))
	if err != nil {
		return "", b.explain(c, key, err)
	}
	return signed.URL, nil
}
