// Package fasttext reads fastText's models (.bin) and their word vectors as
// text (.vec), and writes the second from the first.
//
// A .bin is little-endian, with no padding and no checksum:
//
//	header         92 bytes; see Header
//	dictionary     for each entry: its bytes, NUL, an int64 count, 0 (word) or 1 (label)
//	prune index    pairs of int32, in quantised models only
//	input matrix   a row for each word, then one for each bucket of character n-grams
//	output matrix  a row for each word, or for each label
//
// A matrix is a flag byte (1: quantised), its rows and columns as int64, and
// float32 values by rows. A word's vector is the mean of its own input row and
// those of its n-grams.
//
// A .vec has a line "WORDS DIM", then a line for each word: the word and DIM
// decimal numbers. Only ASCII spaces and tabs separate them.
//
// The readers stream. They compare what a header claims with the file's size
// before they allocate, and refuse vectors of over 4,096 dimensions, words over 64 KiB
// and lines over 256 KiB.
package fasttext

import (
	"errors"
	"fmt"
	"io"

	"github.com/ingeotec/acervo/internal/base/fault"
)

const (
	// EndOfLine is the word that fastText counts for each line of its corpus.
	EndOfLine = "</s>"

	maxDim     = 4096
	maxWord    = 64 << 10
	maxLine    = 256 << 10
	bufferSize = 256 << 10
)

// The ways in which a file can be unreadable. Test for them with errors.Is.
var (
	ErrTruncated   = errors.New("the file is cut short")
	ErrMalformed   = errors.New("the file is malformed")
	ErrUnsupported = errors.New("the file may be valid, but is not read")
)

// A problem is one of those errors, in words of its own.
type problem struct {
	kind    error
	message string
}

func (p *problem) Error() string   { return p.message }
func (p *problem) Unwrap() []error { return []error{p.kind, fault.Rejected} }

func errorf(kind error, format string, args ...any) error {
	return &problem{kind, fmt.Sprintf(format, args...)}
}

// cutIn turns an early end of file into an ErrTruncated that names the part.
func cutIn(part string, err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errorf(ErrTruncated, "the file ends inside its %s", part)
	}
	return err
}
