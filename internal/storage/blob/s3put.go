package blob

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/s3"
)

const octets = "application/octet-stream"

// A checkpoint is an upload after some whole parts. Completing it names each
// part by its receipt, so the object can only be the bytes that were hashed,
// whatever another uploader does meanwhile.
type checkpoint struct {
	Upload s3.Upload
	Parts  []s3.Part
	Sums   Checksums
	Hasher []byte // the state of the SHA-256
}

// Put implements Store. Each part waits in a temporary file, so that it can be
// sent with its checksum, and sent again, while the next one arrives.
func (s *S3) Put(ctx context.Context, want digest.Ref, offset int64, r io.Reader) (_ Checksums, err error) {
	u := &s3Upload{S3: s, want: want, hasher: digest.NewHasher(), r: io.LimitReader(r, want.Size-offset+1)}
	if offset > 0 {
		if err := u.resume(ctx, offset); err != nil {
			return Checksums{}, err
		}
	}
	if want.Size <= PartSize && offset == 0 {
		err = u.putWhole(ctx)
	} else {
		err = u.putParts(ctx)
	}
	if errors.Is(err, fault.NotFound) {
		err = errDropped
	}
	return u.sums, err
}

// smallAtOnce hides the time that a bucket takes to answer.
const smallAtOnce = 16

// PutAll implements Store.
func (s *S3) PutAll(ctx context.Context, blobs []Small) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(smallAtOnce)
	for _, b := range blobs {
		group.Go(func() error {
			_, err := s.Put(ctx, b.ref, 0, bytes.NewReader(b.data))
			return err
		})
	}
	return group.Wait()
}

type s3Upload struct {
	*S3
	want   digest.Ref
	r      io.Reader
	hasher *digest.Hasher
	sums   Checksums  // of what has arrived
	sent   checkpoint // of what the bucket holds
}

func (u *s3Upload) resume(ctx context.Context, offset int64) (err error) {
	if u.sent, err = u.checkpoint(ctx, u.want.Digest); err != nil {
		return err
	}
	if u.sent.Sums.Size != offset {
		return fault.Busy.Errorf("the upload holds %d bytes, so it cannot continue at %d", u.sent.Sums.Size, offset)
	}
	u.sums = u.sent.Sums
	return u.hasher.Restore(u.sent.Hasher, offset)
}

// receive takes the next part into a temporary file. The last part is verified with all before it.
func (u *s3Upload) receive(spool *os.File) (body s3.Body, last bool, err error) {
	left := u.want.Size - u.sums.Size
	last = left <= PartSize
	limit := int64(PartSize)
	if last {
		limit++ // to see a byte too many
	}
	n, err := fanout.Copy(io.LimitReader(u.r, limit), u.hasher, io.MultiWriter(&u.sums, io.NewOffsetWriter(spool, 0)))
	ended := last || n < PartSize
	if err == nil && ended {
		err = u.hasher.Verify(u.want)
	}
	body = s3.Body{Size: n, Open: func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(spool, 0, n)), nil }}
	if n > 0 {
		body.CRC = u.sums.Parts[len(u.sums.Parts)-1]
	}
	return body, last, err
}

func newSpool() (*os.File, error) { return durable.Scratch("", "acervo-part-") }

func (u *s3Upload) putWhole(ctx context.Context) error {
	spool, err := newSpool()
	if err != nil {
		return err
	}
	defer spool.Close()
	body, _, err := u.receive(spool)
	if err != nil {
		return err
	}
	return u.bucket.Put(ctx, blobKey(u.want.Digest), octets, body)
}

func (u *s3Upload) putParts(ctx context.Context) (err error) {
	// A part that has arrived is kept even if the client has gone.
	keep := context.WithoutCancel(ctx)
	if u.sent.Upload.ID == "" {
		// gc finds uploads by their checkpoints, so an empty one comes first.
		if err := u.save(ctx); err != nil {
			return err
		}
		if u.sent.Upload, err = u.bucket.Begin(ctx, blobKey(u.want.Digest), octets); err != nil {
			return err
		}
		if err := u.save(keep); err != nil {
			return errors.Join(err, u.bucket.Drop(keep, u.sent.Upload))
		}
	}

	sending := make(chan error, 1) // the outcome of the part before
	sending <- nil
	for last := false; !last && err == nil; {
		last, err = u.relay(keep, sending)
	}
	if err = errors.Join(<-sending, err); err == nil {
		err = u.bucket.Complete(keep, u.sent.Upload, u.sent.Parts, u.want.Size, u.sums.Whole())
	}
	switch {
	case errors.Is(err, fault.Mismatch), errors.Is(err, fault.Invalid):
		_ = u.bucket.Drop(keep, u.sent.Upload)
	case err != nil && !errors.Is(err, fault.NotFound):
		return err
	}
	return errors.Join(err, u.bucket.Delete(keep, uploadKey(u.want.Digest)))
}

// relay receives a part, waits for the one before it to be sent, and starts sending it.
func (u *s3Upload) relay(ctx context.Context, sending chan error) (last bool, err error) {
	spool, err := newSpool()
	if err != nil {
		return false, err
	}
	body, last, err := u.receive(spool)
	if err == nil {
		if err = <-sending; err != nil {
			sending <- nil
		}
	}
	if err != nil {
		return false, errors.Join(err, spool.Close())
	}
	u.sent.Sums, u.sent.Hasher = Checksums{u.sums.Size, slices.Clone(u.sums.Parts)}, u.hasher.State()
	go func() {
		defer spool.Close()
		part, err := u.bucket.Send(ctx, u.sent.Upload, len(u.sent.Parts), body)
		if u.sent.Parts = append(u.sent.Parts, part); err == nil && !last {
			err = u.save(ctx)
		}
		sending <- err
	}()
	return last, nil
}

func (u *s3Upload) save(ctx context.Context) error {
	data, err := json.Marshal(u.sent)
	if err != nil {
		return err
	}
	return u.bucket.Put(ctx, uploadKey(u.want.Digest), "application/json", s3.BodyOf(data))
}
