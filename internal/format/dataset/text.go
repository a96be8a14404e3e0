package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/segmentio/asm/utf8"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
)

// MaxRow is the length in bytes past which a row of text is refused.
const MaxRow = 64 << 20

// EndOfFileMark is what DOS programs put after the last line.
const EndOfFileMark = "\x1a"

// RuleEncoding is for text that other tools would refuse or garble.
var RuleEncoding = check.ErrorRule("dataset/encoding", "A table or JSON file holds text that is not UTF-8.", "save it as UTF-8")

// Text returns a file's text as UTF-8, without any byte order mark.
func Text(f *check.File) io.Reader {
	if f.HasByteOrderMark() {
		return table.Text(f.Reader)
	}
	return f.Reader
}

// IsUTF8 is utf8.Valid, at several times its speed outside ASCII.
func IsUTF8(text []byte) bool { return utf8.Valid(text) }

// NewScanner returns a scanner of rows up to MaxRow long.
func NewScanner(f *check.File, text io.Reader, split bufio.SplitFunc) *bufio.Scanner {
	scanner := bufio.NewScanner(filler{text})
	scanner.Buffer(make([]byte, min(f.Size+bufio.MaxScanTokenSize/16, 256<<10)), MaxRow)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		return split(data, atEOF && !f.Partial) // the start of a file may end within a row
	})
	return scanner
}

// A filler fills each buffer, so that a scanner goes over a long row once for
// each doubling of its buffer, and not once for each block that arrives.
type filler struct{ r io.Reader }

func (f filler) Read(p []byte) (int, error) {
	n, err := io.ReadFull(f.r, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// LineEnd returns the byte that ends the lines of a text with this start: CR if it has that alone, and else LF.
func LineEnd(head []byte) byte {
	if !bytes.Contains(head, []byte("\n")) && bytes.Contains(bytes.TrimSuffix(head, []byte("\r")), []byte("\r")) {
		return '\r'
	}
	return '\n'
}

// Head returns a text's first bytes, and a reader of all of it.
func Head(text io.Reader) ([]byte, io.Reader) {
	buffered := bufio.NewReaderSize(text, 64<<10)
	head, _ := buffered.Peek(buffered.Size())
	return head, buffered
}

// Stopped reports whether a scanner ended before its file did. If so it concludes
// the table. line is that of the row which could not be read.
func (t *Table) Stopped(scanner *bufio.Scanner, line int64) bool {
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		t.file.Add(RulePastLimit, line, "the row is longer than 64 MiB")
	}
	if scanner.Err() != nil {
		t.RefusesTweets()
	}
	return scanner.Err() != nil
}

// Whole drops the ".0" that pandas gives whole numbers in a column that lacks a value, so that they hash as in any other.
func Whole(number []byte) []byte { return bytes.TrimSuffix(number, []byte(".0")) }
