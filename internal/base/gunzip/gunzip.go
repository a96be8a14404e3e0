// Package gunzip reads a stream that may be gzipped, and refuses one that grows beyond reason.
package gunzip

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A gzip stream may grow to MaxExpansion times its size, plus a grace that
// spares small files. Real tables grow about 4 times.
const (
	MaxExpansion   = 100
	expansionGrace = 8 << 20
)

const bufferSize = 64 << 10

// The errors of a gzip stream.
var (
	ErrTruncated = fault.Rejected.Errorf("the gzip stream ends early")
	ErrCorrupt   = fault.Rejected.Errorf("the gzip stream is corrupt")
	ErrExpansion = fault.Rejected.Errorf("the gzip stream grows to more than %d times its size", MaxExpansion)
)

// NewReader returns a stream's bytes, uncompressed if they are gzipped.
func NewReader(r io.Reader) io.Reader {
	g := &gunzipper{source: source{r: r}}
	size := bufferSize
	if atHand, ok := r.(*bytes.Reader); ok {
		size = min(size, atHand.Len()) // the start of each of many small files comes this way
	}
	buffered := bufio.NewReaderSize(&g.source, size)
	if magic, _ := buffered.Peek(2); !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return buffered
	}
	g.gzip, g.err = gzip.NewReader(buffered)
	return g
}

// A source counts what it gives, and repeats its error, which tells a failing
// disk from a damaged stream.
type source struct {
	r    io.Reader
	size int64
	err  error
}

func (s *source) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
		s.size += int64(n)
	}
	return n, s.err
}

type gunzipper struct {
	source source
	gzip   *gzip.Reader
	size   int64
	err    error
}

func (g *gunzipper) Read(p []byte) (n int, _ error) {
	if g.err == nil {
		n, g.err = g.gzip.Read(p)
		g.size += int64(n)
	}
	switch {
	case g.size > expansionGrace+MaxExpansion*g.source.size:
		return 0, ErrExpansion
	case g.err == nil, errors.Is(g.err, io.EOF), errors.Is(g.err, g.source.err):
		return n, g.err
	case errors.Is(g.err, io.ErrUnexpectedEOF):
		return n, ErrTruncated
	default:
		return n, fmt.Errorf("%w (%w)", ErrCorrupt, g.err)
	}
}
