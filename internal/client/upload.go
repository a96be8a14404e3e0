package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/client/api"
)

// An uplink sends files to a daemon, packed while that is faster. It is safe for concurrent use.
type uplink struct {
	client      *Client
	gauge       pack.Gauge
	transferred pack.Counter // bytes of files, as they travelled
	turns       *semaphore.Weighted
}

const parallelUploads = 4

func newUplink(c *Client) *uplink {
	return &uplink{client: c, turns: semaphore.NewWeighted(parallelUploads)}
}

// inTurn calls send once fewer than parallelUploads are under way.
func (u *uplink) inTurn(ctx context.Context, send func() error) error {
	if err := u.turns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer u.turns.Release(1)
	return send()
}

// measure probes the link, if so many bytes are worth it.
func (u *uplink) measure(ctx context.Context, size int64) {
	u.gauge.Probe(size, func(n int64) (int64, error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return n, u.client.put(ctx, route("probe"), plainType, io.LimitReader(newNoise(), n), n)
	})
}

// noise repeats random bytes, so that a tunnel that compresses gains nothing from a probe.
type noise struct {
	bytes [64 << 10]byte
	at    int
}

func newNoise() *noise {
	n := new(noise)
	_, _ = rand.Read(n.bytes[:]) // it never fails
	return n
}

func (n *noise) Read(p []byte) (int, error) {
	copied := copy(p, n.bytes[n.at:])
	n.at = (n.at + copied) % len(n.bytes)
	return copied, nil
}

const plainType = "application/octet-stream"

func uploadRoute(draftID string, upload api.Upload) string {
	return fmt.Sprintf("%s/%s?offset=%d", route("drafts", draftID, "files"), api.EscapePath(upload.Path), upload.Offset)
}

// putFile sends a local file from the upload's offset on. It follows the file's
// own offset to see progress and stalls, since plain bytes are sent by the kernel.
func (u *uplink) putFile(ctx context.Context, draftID, name string, upload api.Upload, advance func(int64)) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(upload.Offset, io.SeekStart); err != nil {
		return err
	}
	packs := u.gauge.MayPack()

	ctx, cancel := context.WithCancelCause(ctx)
	var following sync.WaitGroup
	defer following.Wait()
	defer cancel(nil)
	following.Go(func() {
		cancel(follow(ctx, file, upload, func(n int64) {
			advance(n)
			if !packs {
				u.transferred.Add(n)
			}
		}))
	})
	if !packs {
		return u.client.put(ctx, uploadRoute(draftID, upload), plainType, file, upload.Size-upload.Offset)
	}
	layout, err := u.client.Formats.Layout(file, upload.Size)
	if err != nil {
		return err
	}
	unread, unsent := u.putStream(ctx, uploadRoute(draftID, upload), upload, layout, file)
	return cmp.Or(unread, unsent)
}

// putStream uploads the bytes that source gives from the upload's offset on, and tells
// a failure to read them from one to send them. When it returns, source is no longer being read.
func (u *uplink) putStream(ctx context.Context, route string, upload api.Upload, layout pack.Layout, source io.Reader) (unread, unsent error) {
	packer := pack.Packer{Layout: layout, Offset: upload.Offset, Length: upload.Size - upload.Offset}
	packer.Permit = func(length int64, code func()) {
		u.gauge.Moved(length)
		if u.gauge.Packs() {
			code()
		}
	}
	packs := u.gauge.MayPack()
	contentType, length := plainType, packer.Length
	if packs {
		contentType, length = pack.MediaType, -1
	}

	body, feed := io.Pipe()
	var request sync.WaitGroup
	request.Go(func() {
		unsent = u.client.put(ctx, route, contentType, inLargeWrites{body}, length)
		_ = body.Close()
	})
	wire := io.MultiWriter(feed, &u.transferred)
	if packs {
		unread = packAll(wire, source, packer)
	} else {
		unread = copyAll(wire, source, length)
	}
	if unread == io.ErrUnexpectedEOF { //nolint:errorlint // wrapped, it is a cut that may pass
		unread = fault.Mismatch.Errorf("it ends before its %d bytes", upload.Size)
	}
	_ = feed.CloseWithError(unread)
	request.Wait()
	if errors.Is(unread, io.ErrClosedPipe) {
		unread = nil
	}
	if packs && errors.Is(unsent, fault.Mismatch) {
		u.gauge.Stop() // the daemon may have taken the packed bytes for the file
	}
	return unread, unsent
}

func packAll(w io.Writer, r io.Reader, packer pack.Packer) error {
	batches := newBatchedWriter(w)
	if _, err := packer.Copy(batches, r); err != nil {
		_ = batches.flush() // the daemon keeps these blocks for the next try
		return err
	}
	return batches.flush()
}

func copyAll(w io.Writer, r io.Reader, length int64) error {
	n, err := io.CopyBuffer(w, io.LimitReader(r, length), make([]byte, writeSize))
	if err == nil && n < length {
		return io.ErrUnexpectedEOF
	}
	return err
}

// put sends a body of that length, or -1 if it is not known.
func (c *Client) put(ctx context.Context, path, contentType string, body io.Reader, length int64) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, c.URL+path, keptOpen(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", contentType)
	request.ContentLength = length
	response, err := c.doWith(uploads, request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// keptOpen makes a body that the request does not close. Linux sends a file itself,
// which io.NopCloser would prevent. Other systems would too, but without moving its offset as they go.
func keptOpen(body io.Reader) io.ReadCloser {
	if file, ok := body.(*os.File); ok && runtime.GOOS == "linux" {
		return unclosedFile{file}
	}
	return io.NopCloser(body)
}

type unclosedFile struct{ *os.File }

func (unclosedFile) Close() error { return nil }

// follow reports how far a file has been read until ctx ends, or the reading stalls.
func follow(ctx context.Context, file *os.File, upload api.Upload, advance func(int64)) error {
	last, moved := upload.Offset, time.Now()
	for tick := time.Tick(100 * time.Millisecond); ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-tick:
		}
		// A daemon may well be silent while it reads back a resumed upload.
		limit := stallLimit + time.Duration(upload.Size/(20<<20))*time.Second
		if at, _ := file.Seek(0, io.SeekCurrent); at > last {
			advance(at - last)
			last, moved = at, time.Now()
		} else if time.Since(moved) > limit {
			return fault.Unavailable.Errorf("%s: the upload stalled", upload.Path)
		}
	}
	return nil
}
