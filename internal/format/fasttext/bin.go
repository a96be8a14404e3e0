package fasttext

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

// A BinReader goes through a .bin once: Next until io.EOF, then ReadMatrices.
type BinReader struct {
	Header
	r            *bufio.Reader
	size, offset int64
	entries      int32 // read so far
	word         []byte
}

// An Entry is a word or label of the dictionary. Words come first, the most
// frequent at the top.
type Entry struct {
	ID    int
	Word  []byte // valid until the next read; not always UTF-8
	Count int64
	Label bool
}

// NewBinReader reads the header of a .bin of that size.
func NewBinReader(r io.Reader, size int64) (*BinReader, error) {
	b := &BinReader{r: bufio.NewReaderSize(r, bufferSize), size: size}
	if start, _ := b.r.Peek(len(magic)); !strings.HasPrefix(magic, string(start)) {
		head, _ := b.r.Peek(4 * maxDim)
		return nil, whyNoMagic(head)
	}
	if err := b.read("header", &b.Header); err != nil {
		return nil, err
	}
	if err := b.validate(size); err != nil {
		return nil, err
	}
	return b, nil
}

var vecHeader = lazy.Regexp(`^\d{1,10} \d{1,5} ?\r?\n`)

// whyNoMagic says what a file is that does not start as today's models do.
func whyNoMagic(head []byte) error {
	if startsAsBinOf2016(head) {
		return errorf(ErrUnsupported, "it is a fastText model in the layout of 2016, which gensim loads, and acervo and today's fastText do not")
	}
	if !vecHeader().Match(head) {
		return errorf(ErrMalformed, "it does not start as a fastText model does")
	}
	if _, err := NewVecReader(bytes.NewReader(head)); errors.Is(err, errWord2vecBinary) {
		return errorf(ErrMalformed, "it is in word2vec's binary format, and is not a fastText model")
	}
	return errorf(ErrMalformed, "it holds word vectors as text, and is not a fastText model")
}

func (b *BinReader) read(part string, v any) error {
	b.offset += int64(binary.Size(v))
	return cutIn(part, binary.Read(b.r, binary.LittleEndian, v))
}

func (b *BinReader) skip(part string, n int64) error {
	if n < 0 {
		return errorf(ErrMalformed, "the %s has a negative size", part)
	}
	b.offset += n
	_, err := io.CopyN(io.Discard, b.r, n)
	return cutIn(part, err)
}

// Next returns the dictionary's next entry, or io.EOF after the last.
func (b *BinReader) Next() (Entry, error) {
	if b.entries == b.Entries {
		return Entry{}, io.EOF
	}
	word, err := b.r.ReadSlice(0)
	if len(word) > maxWord+len("\x00") {
		return Entry{}, errorf(ErrMalformed, "entry %d of the dictionary is longer than %d bytes", b.entries+1, maxWord)
	}
	if err != nil {
		return Entry{}, cutIn("dictionary", err)
	}
	b.word = append(b.word[:0], word[:len(word)-1]...)
	tail, err := b.r.Peek(entryTail)
	if err != nil {
		return Entry{}, cutIn("dictionary", err)
	}
	e := Entry{ID: int(b.entries), Word: b.word, Count: int64(binary.LittleEndian.Uint64(tail)), Label: tail[8] == 1}
	if e.Count < 0 || tail[8] > 1 || e.Label != (b.entries >= b.Words) {
		return Entry{}, errorf(ErrMalformed, "entry %d of the dictionary (%.40q) has count %d and type %d, which the header rules out", e.ID+1, e.Word, e.Count, tail[8])
	}
	b.entries++
	b.offset += int64(len(word)) + entryTail
	_, err = b.r.Discard(entryTail)
	return e, err
}

// A Block is some consecutive rows of a matrix, valid until the next read.
type Block struct {
	First int64  // the number of its first row
	Data  []byte // little-endian float32
	width int    // of a row, in bytes
}

// Row returns the values of one of the block's rows.
func (b Block) Row(row int64) []byte { return b.Data[int(row-b.First)*b.width:][:b.width] }

func add(sum []float32, row []byte) {
	row = row[:4*len(sum)]
	for i := range sum {
		sum[i] += math.Float32frombits(binary.LittleEndian.Uint32(row[4*i : 4*i+4]))
	}
}

// ReadMatrices passes all of the input matrix to input, then all of the output
// matrix to output, and returns the number of bytes that follow them. A
// quantised model's length is checked, and then it is an ErrUnsupported.
func (b *BinReader) ReadMatrices(input, output func(Block)) (excess int64, err error) {
	if err := b.beginInput(); err != nil {
		return 0, err
	}
	if err := b.readRows("input matrix", b.inputRows(), input); err != nil {
		return 0, err
	}
	if _, err := b.flag("output matrix"); err != nil { // it counts only in a quantised model
		return 0, err
	}
	if err := b.shape("output matrix", b.outputRows()); err != nil {
		return 0, err
	}
	err = b.readRows("output matrix", b.outputRows(), output)
	return b.size - b.offset, err
}

// beginInput goes from the end of the dictionary to the first value of the
// input matrix, once it knows that the file is long enough for both matrices.
func (b *BinReader) beginInput() error {
	if err := b.skip("prune index", 8*max(b.Pruned, 0)); err != nil {
		return err
	}
	switch quantised, err := b.flag("input matrix"); {
	case err != nil:
		return err
	case quantised:
		return b.skipQuantised()
	case b.Pruned >= 0:
		return errorf(ErrMalformed, "the model is pruned but not quantised")
	}
	if err := b.shape("input matrix", b.inputRows()); err != nil {
		return err
	}
	if want := b.offset + matrixHead + 4*int64(b.Dim)*(b.inputRows()+b.outputRows()); b.size < want {
		return errorf(ErrTruncated, "the header promises %s bytes, and the file ends after %s", humanize.Comma(want), humanize.Comma(b.size))
	}
	return nil
}

func (b *BinReader) flag(part string) (bool, error) {
	var flag uint8
	err := b.read(part, &flag)
	if flag > 1 {
		return false, errorf(ErrMalformed, "the %s starts with the byte %d, where 0 or 1 belongs", part, flag)
	}
	return flag == 1, err
}

func (b *BinReader) shape(part string, rows int64) error {
	var shape [2]int64
	err := b.read(part, &shape)
	if err == nil && shape != [2]int64{rows, int64(b.Dim)} {
		return errorf(ErrMalformed, "the %s is %d by %d, and the header makes it %d by %d", part, shape[0], shape[1], rows, b.Dim)
	}
	return err
}

func (b *BinReader) readRows(part string, rows int64, visit func(Block)) error {
	width := 4 * int(b.Dim)
	for first := int64(0); first < rows; {
		if _, err := b.r.Peek(width); err != nil {
			return cutIn(part, err)
		}
		n := min(int64(b.r.Buffered()/width), rows-first)
		data, _ := b.r.Peek(int(n) * width) // they are buffered
		visit(Block{first, data, width})
		_, _ = b.r.Discard(len(data))
		first += n
		b.offset += int64(len(data))
	}
	return nil
}

var errQuantised = errorf(ErrUnsupported, "the model is quantised; it is as long as it should be, but its values are not read")

// skipQuantised goes over both matrices of a quantised model, and always fails.
func (b *BinReader) skipQuantised() error {
	if err := b.skipCodes("input matrix", b.inputRows()); err != nil {
		return err
	}
	quantised, err := b.flag("output matrix")
	switch {
	case err != nil:
	case quantised:
		err = b.skipCodes("output matrix", b.outputRows())
	default:
		if err = b.shape("output matrix", b.outputRows()); err == nil {
			err = b.readRows("output matrix", b.outputRows(), func(Block) {})
		}
	}
	return cmp.Or(err, errQuantised)
}

func (b *BinReader) skipCodes(part string, rows int64) error {
	norms, err := b.flag(part)
	if err != nil {
		return err
	}
	if err := b.shape(part, rows); err != nil {
		return err
	}
	var codes int32
	if err := b.read(part, &codes); err != nil {
		return err
	}
	if err := b.skipQuantiser(part, int64(codes)); err != nil || !norms {
		return err
	}
	return b.skipQuantiser(part, rows)
}

// skipQuantiser goes over some bytes of codes and the 256 centroids that they stand for.
func (b *BinReader) skipQuantiser(part string, codes int64) error {
	if err := b.skip(part, codes); err != nil {
		return err
	}
	var quantiser struct{ Dim, _, _, _ int32 }
	if err := b.read(part, &quantiser); err != nil {
		return err
	}
	return b.skip(part, 256*4*int64(quantiser.Dim))
}
