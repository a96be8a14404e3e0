package origin

import (
	"context"
	"errors"
	"io"
	"path"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/pack"
)

// Transferred returns how many bytes of files have come from the origins, as they travelled.
func (s *Set) Transferred() int64 { return s.transferred.Load() }

// openPart reads part of a file of that size, which a daemon may send packed.
func (s *Set) openPart(ctx context.Context, o Origin, release, file string, part Range, size int64) (io.ReadCloser, error) {
	plainPart := part
	if part.Length == size {
		plainPart = Range{} // which even a host with no ranges can send
	}
	w, ok := o.(*web)
	if !ok {
		body, err := o.Open(ctx, release, file, plainPart)
		if err != nil {
			return nil, err
		}
		return s.counted(body), nil
	}

	base, err := w.base(ctx)
	if err != nil {
		return nil, err
	}
	// Only a daemon is worth measuring, and only with a file long enough to fill the link.
	if w.offersPacking.Load() && size >= minSegment {
		w.gauge.Probe(size-part.Offset, func(n int64) (int64, error) {
			return w.probe(ctx, release, file, min(n/connections, size))
		})
	}
	var packed Range
	if w.gauge.Packs() {
		packed = part
	}
	response, err := w.get(ctx, base, path.Join(release, file), plainPart, packed) //nolint:bodyclose // the caller closes what this returns
	if err != nil {
		return nil, err
	}
	body := &gauged{body: s.counted(response.Body), gauge: &w.gauge, left: part.Length}
	if pack.IsPacked(response.Header) {
		body.unpacker = pack.NewReader(body.body)
	}
	return body, nil
}

// probe reads a file's first bytes on as many connections as a stream has, and drops them.
func (w *web) probe(ctx context.Context, release, file string, length int64) (int64, error) {
	var moved atomic.Int64
	var group errgroup.Group
	for range connections {
		group.Go(func() error {
			body, err := w.Open(ctx, release, file, Range{0, length})
			if err != nil {
				return err
			}
			defer body.Close()
			n, err := io.Copy(io.Discard, body)
			moved.Add(n)
			return err
		})
	}
	err := group.Wait()
	return moved.Load(), err
}

func (s *Set) counted(body io.ReadCloser) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.TeeReader(body, &s.transferred), body}
}

// gauged gives the plain bytes of a reply, and tells the gauge how fast they come.
type gauged struct {
	body     io.ReadCloser
	unpacker *pack.Reader // nil if the reply is plain
	gauge    *pack.Gauge
	left     int64
}

func (g *gauged) Read(p []byte) (n int, err error) {
	if g.unpacker == nil {
		n, err = g.body.Read(p)
	} else {
		n, err = g.unpack(p)
	}
	g.gauge.Moved(int64(n))
	return n, err
}

func (g *gauged) unpack(p []byte) (int, error) {
	n, err := g.unpacker.Read(p)
	g.left -= int64(n)
	switch {
	case errors.Is(err, pack.ErrDamaged):
		g.gauge.Stop() // something on the way may spoil every packed reply
	case errors.Is(err, io.EOF) && g.left > 0:
		err = io.ErrUnexpectedEOF // the daemon has the whole file, so this is a cut
	case err == nil && g.left == 0:
		_, _ = g.body.Read(make([]byte, 1)) // seeing the end frees the connection for the next request
	}
	return n, err
}

func (g *gauged) Close() error {
	if g.unpacker != nil {
		_ = g.unpacker.Close()
	}
	return g.body.Close()
}
