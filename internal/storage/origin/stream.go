package origin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A file comes in segments over several connections, and is put in order in
// memory. So it is hashed and written in one pass, and what is on the disk is
// always a prefix that a later run can resume.
const (
	connections = 8
	minSegment  = 1 << 20
	maxSegment  = 8 << 20
)

type segment struct {
	data   []byte
	origin []Origin // those that sent some of it
	err    error    // why it is short
	done   chan struct{}
}

// A Stream reads a file from a set's origins. It does not verify it.
type Stream struct {
	set     *Set
	cancel  context.CancelFunc
	pending chan *segment
	current *segment
	read    int // of current
	sources []Origin
	workers sync.WaitGroup
}

// Stream reads RELEASE/PATH, which has that size, from an offset on. When an
// origin fails, the next one goes on from the same byte.
func (s *Set) Stream(ctx context.Context, release, path string, offset, size int64) *Stream {
	ctx, cancel := context.WithCancel(ctx)
	stream := &Stream{set: s, cancel: cancel, pending: make(chan *segment, connections)}
	step := min(max(size/64, minSegment), maxSegment)
	stream.workers.Go(func() {
		defer close(stream.pending)
		for ; offset < size; offset += step {
			next := &segment{done: make(chan struct{})}
			part := Range{offset, min(step, size-offset)}
			// Buffers are taken in order, so the segment that is read next always has one.
			if next.data = (<-s.buffers)[:0]; next.data == nil {
				next.data = make([]byte, 0, maxSegment)
			}
			// The last segment of a cancelled stream must be one that fails, or the file would seem short.
			cancelled := ctx.Err() != nil
			stream.pending <- next
			stream.workers.Go(func() {
				defer close(next.done)
				next.err = s.fill(ctx, next, release, path, part, size)
			})
			if cancelled {
				return
			}
		}
	})
	return stream
}

var (
	errCut = errors.New("cut short")
	// errShort says that a copy ends too soon, as one that its host has packed does.
	errShort = errors.New("it has only part")
)

func (s *Set) fill(ctx context.Context, seg *segment, release, path string, whole Range, size int64) error {
	for {
		before := len(seg.data)
		err := s.Try(ctx, func(o Origin) error {
			have := int64(len(seg.data))
			part := Range{whole.Offset + have, whole.Length - have}
			body, err := s.openPart(ctx, o, release, path, part, size)
			if err != nil {
				return err
			}
			defer body.Close()
			n, err := io.ReadFull(remote(body), seg.data[have:whole.Length])
			if err != nil && !errors.Is(err, errCut) {
				// The copy itself ends here, so no retry would help, and what came is suspect.
				return fault.NotFound.Errorf("%w of %s, which should be %d bytes", errShort, path, size)
			}
			if n > 0 {
				seg.data, seg.origin = seg.data[:int(have)+n], append(seg.origin, o)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			return nil
		})
		// However poor the connection, it is worth another try while bytes get through.
		if !errors.Is(err, errCut) || len(seg.data) == before {
			return err
		}
	}
}

func (r *Stream) Read(p []byte) (int, error) {
	for r.current == nil || r.read == len(r.current.data) {
		if r.current != nil && r.current.err != nil {
			return 0, r.current.err
		}
		if !r.advance() {
			return 0, io.EOF
		}
	}
	n := copy(p, r.current.data[r.read:])
	r.read += n
	return n, nil
}

func (r *Stream) advance() (ok bool) {
	if r.current != nil {
		r.set.buffers <- r.current.data
	}
	if r.current, ok = <-r.pending; ok {
		<-r.current.done
		r.read = 0
		for _, o := range r.current.origin {
			if !slices.Contains(r.sources, o) {
				r.sources = append(r.sources, o)
			}
		}
	}
	return ok
}

// Close ends the requests under way.
func (r *Stream) Close() error {
	r.cancel()
	for more := true; more; {
		more = r.advance() // gives a buffer back
	}
	r.workers.Wait()
	return nil
}
