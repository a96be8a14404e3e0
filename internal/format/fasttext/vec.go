package fasttext

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// A Dialect says how a .vec differs from what the fastText program writes.
type Dialect struct {
	BOM          bool
	CRLF         bool
	Headerless   bool  // as GloVe writes it
	Padded       bool  // several spaces follow a word
	BlankLine    int64 // the first, or 0
	Unterminated bool  // the last line has no line feed
}

// A VecReader goes through the rows of a .vec.
type VecReader struct {
	Words   int64 // as the header promises; 0 if it is Headerless
	Dim     int
	Dialect // of the lines read so far

	r          *bufio.Reader
	line, rows int64
	first      []byte // a row that stood in the header's place
}

// A Row is a word with its numbers still as text. It is valid until the next read.
type Row struct {
	Line    int64
	Word    []byte // not always UTF-8
	numbers []byte
	dim     int
}

var errWord2vecBinary = errorf(ErrUnsupported, "it is in word2vec's binary format, which is not read")

// NewVecReader reads the header, or else takes the dimension from the first row.
func NewVecReader(r io.Reader) (*VecReader, error) {
	v := &VecReader{r: bufio.NewReaderSize(r, maxLine+len("\n"))}
	start, _ := v.r.Peek(len(magic))
	switch {
	case string(start) == magic:
		return nil, errorf(ErrMalformed, "it is a binary fastText model, not text")
	case bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")):
		return nil, errorf(ErrMalformed, "it is saved as UTF-16, which neither fastText nor gensim loads")
	case bytes.HasPrefix(start, []byte("\ufeff")):
		v.BOM = true
		_, _ = v.r.Discard(len("\ufeff"))
	}
	line, err := v.readLine()
	if err != nil {
		return nil, cutIn("header", err)
	}
	if err := v.parseHeader(line); err != nil {
		return nil, err
	}
	if v.Dim > maxDim {
		return nil, errorf(ErrUnsupported, "it has %d dimensions, and the limit is %d", v.Dim, maxDim)
	}
	if !v.Headerless && v.binary() {
		return nil, errWord2vecBinary
	}
	return v, nil
}

func (v *VecReader) parseHeader(line []byte) error {
	fields := bytes.FieldsFunc(line, separates)
	if len(fields) == 2 {
		words, wordsErr := strconv.ParseInt(string(fields[0]), 10, 64)
		dim, dimErr := strconv.Atoi(string(fields[1]))
		if v.Words, v.Dim = words, dim; wordsErr == nil && dimErr == nil && words > 0 && dim > 0 {
			return nil
		}
	}
	if len(fields) > 2 {
		if _, ok := parseNumber(fields[len(fields)-1]); ok {
			v.Headerless, v.Dim, v.first = true, len(fields)-1, line
			return nil
		}
	}
	return errorf(ErrMalformed, "the first line is %.40q, where the number of words and the dimension belong", line)
}

// binary reports whether raw floats follow the first word. Zeros alone are
// rather the mark of a download that stopped.
func (v *VecReader) binary() bool {
	next, _ := v.r.Peek(4*v.Dim + 64)
	_, values, _ := bytes.Cut(next, []byte{' '})
	values = values[:min(len(values), 2*v.Dim)] // text is at least that long
	raw := func(r rune) bool { return r == utf8.RuneError || r > 0 && r < '\t' }
	return bytes.ContainsFunc(values, raw)
}

func separates(r rune) bool { return r == ' ' || r == '\t' }

// readLine returns the next line that is not blank, without the space around it.
func (v *VecReader) readLine() ([]byte, error) {
	for {
		line, err := v.r.ReadSlice('\n')
		switch {
		case v.line == 0 && bytes.ContainsRune(bytes.TrimSpace(line), '\r'):
			return nil, errorf(ErrMalformed, "its lines end in a bare CR, and not in LF")
		case errors.Is(err, bufio.ErrBufferFull):
			return nil, errorf(ErrMalformed, "line %d is longer than %s", v.line+1, humanize.IBytes(maxLine))
		case errors.Is(err, io.EOF) && len(line) > 0:
			v.Unterminated = true
		case err != nil:
			return nil, err
		}
		v.line++
		v.CRLF = v.CRLF || bytes.HasSuffix(line, []byte("\r\n"))
		if line = bytes.Trim(line, " \t\r\n"); len(line) > 0 {
			return line, nil
		}
		if v.BlankLine == 0 {
			v.BlankLine = v.line
		}
	}
}

// Next returns the next row. After the last it returns io.EOF, if there were
// as many as the header promised.
func (v *VecReader) Next() (row Row, err error) {
	line := v.first
	if v.first = nil; line == nil {
		if line, err = v.readLine(); err != nil {
			return Row{}, v.end(err)
		}
	}
	v.rows++
	end := bytes.IndexFunc(line, separates)
	if end < 0 {
		end = len(line)
	}
	numbers := bytes.TrimLeft(line[end:], " \t")
	v.Padded = v.Padded || len(line)-len(numbers)-end > 1
	return Row{v.line, line[:end], numbers, v.Dim}, nil
}

func (v *VecReader) end(err error) error {
	if !errors.Is(err, io.EOF) || v.Headerless || v.rows == v.Words {
		return err
	}
	promised, found := humanize.Comma(v.Words), humanize.Comma(v.rows)
	if v.rows < v.Words {
		return errorf(ErrTruncated, "the header promises %s words, and the file ends after %s", promised, found)
	}
	return errorf(ErrMalformed, "the header promises %s words, and the file has %s", promised, found)
}
