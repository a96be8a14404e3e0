package origin

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/transport"
)

// A Sink takes a file's bytes from an offset on, and returns a fault.Mismatch
// if, with those that it holds, they are not the ones wanted.
type Sink func(offset int64, r io.Reader) error

// Fetch gives a file to a sink that holds its first offset bytes. If the bytes
// turn out wrong, it starts again with each origin alone.
func (s *Set) Fetch(ctx context.Context, release, path string, want digest.Ref, offset int64, sink Sink) error {
	stream := s.Stream(ctx, release, path, offset, want.Size)
	err := sink(offset, stream)
	_ = stream.Close()
	switch wrong := errors.Is(err, fault.Mismatch); {
	case wrong && offset == 0 && len(stream.sources) == 1: // only then is it known whose bytes were wrong
		s.demote(stream.sources[0], fmt.Errorf("%s: %s: %w", stream.sources[0], path, err))
	case !wrong && !errors.Is(err, ErrNoRanges) && !errors.Is(err, errShort):
		return err
	}
	return s.Try(ctx, func(o Origin) error {
		// A host may have packed the file, and its Content-Encoding cannot be
		// believed either way. So the name says what to try first, and the digest decides.
		unpack := !transport.NamedGzip(path)
		isGzip, err := s.fetchWhole(ctx, o, release, path, unpack, sink)
		if !isGzip || !errors.Is(err, fault.Mismatch) {
			return err
		}
		if _, other := s.fetchWhole(ctx, o, release, path, !unpack, sink); !errors.Is(other, fault.Mismatch) {
			return other
		}
		return err
	})
}

// FetchSmall returns a file's bytes, verified.
func (s *Set) FetchSmall(ctx context.Context, release, path string, want digest.Ref) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, want.Size+bytes.MinRead))
	err := s.Fetch(ctx, release, path, want, 0, func(_ int64, r io.Reader) error {
		data.Reset()
		_, err := data.ReadFrom(digest.Verified(r, want))
		return err
	})
	return data.Bytes(), err
}

// fetchWhole gives a sink all of one origin's copy, and reports whether that starts as gzip does.
func (s *Set) fetchWhole(ctx context.Context, o Origin, release, path string, unpack bool, sink Sink) (isGzip bool, err error) {
	body, err := o.Open(ctx, release, path, Range{})
	if err != nil {
		return false, err
	}
	defer body.Close()
	raw := bufio.NewReader(remote(s.counted(body)))
	isGzip = transport.StartsAsGzip(raw)
	if isGzip && unpack {
		err = sink(0, &unpacked{packed: raw})
	} else {
		err = sink(0, raw)
	}
	if err != nil && fault.Of(err) != fault.Mismatch && !errors.Is(err, errCut) {
		return isGzip, localError{err}
	}
	return isGzip, err
}

// remote marks a body's failure as the origin's.
func remote(body io.ReadCloser) io.Reader {
	return transport.Marked(body, func(err error) error {
		return fault.Unavailable.Errorf("it was %w: %v", errCut, err)
	})
}

// unpacked reads the contents of a gzip stream. Damage to it is a fault.Mismatch.
type unpacked struct {
	packed   io.Reader
	contents *gzip.Reader
}

func (u *unpacked) Read(p []byte) (n int, err error) {
	if u.contents == nil {
		u.contents, err = gzip.NewReader(u.packed)
	}
	if err == nil {
		n, err = u.contents.Read(p)
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errCut) {
		err = fault.Mismatch.Errorf("it came as gzip that is damaged: %v", err)
	}
	return n, err
}
