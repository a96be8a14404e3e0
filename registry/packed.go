package registry

import (
	"context"
	"errors"
	"io"
	"net/http"
	"runtime"

	"github.com/gin-gonic/gin"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/base/turns"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// packing bounds the processor and memory that packed downloads take.
type packing struct {
	replies *semaphore.Weighted // under way, with half a megabyte each
	cores   *turns.Queue
	layouts *lru.Cache[digest.Digest, pack.Layout]
}

func newPacking() packing {
	cores := runtime.GOMAXPROCS(0)
	replies := min(16*cores, 128) // a pull has eight
	layouts, _ := lru.New[digest.Digest, pack.Layout](256)
	return packing{semaphore.NewWeighted(int64(replies)), turns.NewQueue(cores, replies), layouts}
}

// sendPacked answers a request for a packed range of a blob. It reports false if
// this is no such request, or the daemon is busy, and then plain bytes are to be sent.
func (d *daemon) sendPacked(c *gin.Context, ref digest.Ref) (answered bool, err error) {
	offset, length, ok := pack.Asked(c.Request, ref.Size)
	if !ok || !d.anonymous.packing.replies.TryAcquire(1) {
		return false, nil
	}
	defer d.anonymous.packing.replies.Release(1)

	ctx := c.Request.Context()
	file, err := d.publisher.Open(ctx, ref)
	if err != nil {
		return true, err
	}
	plain := blob.Section(file, offset, length)
	defer plain.Close()
	layout, err := d.layout(ctx, ref, file)
	if err != nil {
		return true, err
	}

	c.Header("Content-Type", pack.MediaType)
	c.Header("Cache-Control", "no-store, no-transform") // no cache may take this for the file
	packer := pack.Packer{Layout: layout, Offset: offset, Length: length, Permit: func(_ int64, code func()) {
		// The turn fails only once the client has gone, which the next write shows.
		_ = d.anonymous.packing.cores.Do(ctx, func() error {
			code()
			return nil
		})
		allowWrite(c, strideLimit)
	}}
	sent, err := packer.Copy(c.Writer, plain)
	d.metrics.sent.Add(float64(sent))
	if ctx.Err() != nil {
		return true, nil
	}
	return true, err
}

// layout reads a blob's layout once for all its ranges.
func (d *daemon) layout(ctx context.Context, ref digest.Ref, file io.ReaderAt) (pack.Layout, error) {
	layout, known := d.anonymous.packing.layouts.Get(ref.Digest)
	if known {
		return layout, nil
	}
	err := d.anonymous.packing.cores.Do(ctx, func() (err error) {
		if layout, known = d.anonymous.packing.layouts.Get(ref.Digest); known { // read while this request waited
			return nil
		}
		if layout, err = d.formats.Layout(file, ref.Size); err == nil {
			d.anonymous.packing.layouts.Add(ref.Digest, layout)
		}
		return err
	})
	return layout, err
}

// An uploadBody gives the plain bytes of an upload, and counts those that came.
type uploadBody struct {
	io.ReadCloser
	came pack.Counter
}

func newUploadBody(r *http.Request) *uploadBody {
	b := new(uploadBody)
	counted := io.TeeReader(r.Body, &b.came)
	b.ReadCloser = io.NopCloser(counted)
	if pack.IsPacked(r.Header) {
		b.ReadCloser = pack.NewReader(counted)
	}
	return b
}

// Read makes a damaged block a cut, after which the client goes on from the last sound one.
func (b *uploadBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if errors.Is(err, pack.ErrDamaged) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fault.Unavailable.Errorf("the upload did not arrive whole: %w", err)
	}
	return n, err
}

// probe drops a body, by which a client measures its link.
func (d *daemon) probe(c *gin.Context) error {
	_, err := io.Copy(io.Discard, http.MaxBytesReader(c.Writer, c.Request.Body, pack.MaxProbe))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.TooLarge.Errorf("a probe may have %d MiB at most", pack.MaxProbe>>20)
	}
	return done(c, err)
}
