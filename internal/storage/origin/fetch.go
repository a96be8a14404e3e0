package origin

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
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
	case !wrong && !errors.Is(err, ErrNoRanges):
		return err
	}
	return s.Try(ctx, func(o Origin) error {
		body, err := o.Open(ctx, release, path, Range{})
		if err != nil {
			return err
		}
		defer body.Close()
		if err = sink(0, remote{body}); err != nil && fault.Of(err) != fault.Mismatch && !errors.Is(err, errCut) {
			return localError{err}
		}
		return err
	})
}

// remote marks a reader's failures as the origin's.
type remote struct{ io.Reader }

func (r remote) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fault.Unavailable.Errorf("it was %w: %v", errCut, err)
	}
	return n, err
}
