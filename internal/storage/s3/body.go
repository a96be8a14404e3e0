package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/minio/crc64nvme"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A Body is an object or a part to be sent.
type Body struct {
	Size int64
	CRC  uint64 // CRC-64/NVME
	// Open is called for each attempt. Its errors, and its reader's, are returned as they are.
	Open func() (io.ReadCloser, error)
}

// BodyOf returns a Body of bytes at hand.
func BodyOf(data []byte) Body {
	return Body{int64(len(data)), crc64nvme.Checksum(data), func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(data)), nil
	}}
}

// A seal lets the service refuse a body that was damaged on its way. One of the two is set.
type seal struct{ crc, md5 *string }

// seal uses the CRC, which costs nothing, where the service checks it, and
// otherwise reads the body for an MD5, which every store checks.
func (b *Bucket) seal(ctx context.Context, body Body) (seal, error) {
	if checks, err := b.checks(ctx); checks || err != nil {
		return seal{crc: formatCRC(body.CRC)}, err
	}
	sum, err := body.md5()
	return seal{md5: new(base64.StdEncoding.EncodeToString(sum))}, err
}

func (body Body) md5() ([]byte, error) {
	r, err := body.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	hash := md5.New()
	_, err = io.Copy(hash, r)
	return hash.Sum(nil), err
}

// send is call for a request with a body.
func send[T any](ctx context.Context, b *Bucket, key string, body Body, request func(*client, io.Reader) (T, error)) (T, error) {
	return call(ctx, b, key, func(c *client) (reply T, err error) {
		r, err := body.Open()
		if err != nil {
			return reply, ownError{err}
		}
		defer r.Close()
		source := &watched{r: r}
		reply, err = request(c, source)
		if failure := source.failure.Load(); failure != nil {
			err = ownError{*failure}
		}
		return reply, err
	})
}

// A watched reader tells its own failure apart from the connection's.
type watched struct {
	r       io.Reader
	failure atomic.Pointer[error]
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure.Store(new(err))
	}
	return n, err
}

// checks reports whether the service computes the CRC-64/NVME of what it is
// sent. Some stores refuse that checksum, some ignore it, and some repeat it
// unchecked, so the bucket is offered a wrong one, once, to see what it does.
func (b *Bucket) checks(ctx context.Context) (bool, error) {
	b.probing.Lock()
	defer b.probing.Unlock()
	if b.checksCRC != nil {
		return *b.checksCRC, nil
	}
	const key = ".acervo-probe"
	body := BodyOf([]byte(key))
	offer := func(crc *string) (refused bool, err error) {
		return call(ctx, b, key, func(c *client) (bool, error) {
			_, err := c.PutObject(ctx, &sdk.PutObjectInput{Bucket: b.name(), Key: b.key(key), Body: bytes.NewReader([]byte(key)), ChecksumCRC64NVME: crc})
			if err != nil && crc != nil && slices.Contains(wrongChecksum, codeOf(b.explain(c, key, err))) {
				return true, nil
			}
			return false, err
		})
	}
	checks, err := offer(formatCRC(^body.CRC))
	if err != nil && !errors.Is(err, fault.Unavailable) {
		_, err = offer(nil)
	}
	if err != nil {
		return false, err
	}
	if !checks {
		_ = b.Delete(ctx, key) // credentials that may not delete can still keep a mirror
	}
	b.checksCRC = &checks
	return checks, nil
}

func formatCRC(crc uint64) *string {
	return new(base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint64(nil, crc)))
}

func parseCRC(text *string) *uint64 {
	raw, err := base64.StdEncoding.DecodeString(aws.ToString(text))
	if err != nil || len(raw) != 8 {
		return nil
	}
	return new(binary.BigEndian.Uint64(raw))
}
