package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// MaxLine is the length in bytes past which a line is refused.
const MaxLine = 1 << 20

const blockSize = 64 << 10

// ErrLongLine ends the reading of a table with a line longer than MaxLine.
var ErrLongLine = fault.Rejected.Errorf("a line is longer than 1 MiB")

// lines cuts text into lines. It makes one string of each block of whole
// lines, so that lines and cells cost no allocation of their own.
type lines struct {
	r      io.Reader
	block  string // whole lines not yet given out
	rest   []byte // what was read past them
	end    byte   // LF, or CR in a text that has no LF
	number int64  // of the last line given out
	err    error
}

// next returns a line without its ending, or false and sets l.err.
func (l *lines) next() (string, bool) {
	for l.block == "" {
		if l.err != nil {
			return "", false
		}
		l.fill()
	}
	line := l.block
	if i := strings.IndexByte(line, l.end); i >= 0 {
		line, l.block = line[:i], line[i+1:]
	} else {
		l.block = ""
	}
	for line != "" && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	l.number++
	return line, true
}

func (l *lines) fill() {
	buf := slices.Grow(l.rest, blockSize)
	for want := min(len(buf)+blockSize, MaxLine+1); len(buf) < want && l.err == nil; {
		var n int
		n, l.err = l.r.Read(buf[len(buf):want])
		buf = buf[:len(buf)+n]
	}
	if l.end == 0 {
		l.end = '\n'
		if !bytes.Contains(buf, []byte("\n")) && bytes.Contains(buf, []byte("\r")) {
			l.end = '\r'
		}
	}
	whole := bytes.LastIndexByte(buf, l.end) + 1
	switch {
	case whole == 0 && len(buf) > MaxLine:
		l.err = ErrLongLine
	case errors.Is(l.err, io.EOF):
		whole = len(buf)
	}
	l.block = string(buf[:whole])
	l.rest = slices.Delete(buf, 0, whole)
}
