package fasttext

import (
	"errors"
	"io"
	"math"
	"slices"
)

// A Model gives the vectors that a .bin has for a list of words: its whole
// dictionary, or a Selection. It holds the words, and reads rows as it needs
// them. It is safe for concurrent use.
type Model struct {
	Header
	words []byte // end to end
	ends  []int
	ids   []int32 // each word's place in the dictionary, or unknown; nil if the list is the dictionary
	input *io.SectionReader
}

const unknown = -1

// OpenBin reads the dictionary of a .bin of that size, and checks its length.
func OpenBin(r io.ReaderAt, size int64) (*Model, error) {
	// A first pass spares growing the lists, which would triple the memory.
	length := 0
	b, err := eachWord(r, size, func(e Entry) { length += len(e.Word) })
	if err != nil {
		return nil, err
	}
	m := &Model{Header: b.Header, words: make([]byte, 0, length), ends: make([]int, 1, b.Words+1), input: b.inputIn(r)}
	_, err = eachWord(r, size, func(e Entry) { m.addWord(e.Word) })
	return m, err
}

func (m *Model) addWord(word []byte) {
	m.words = append(m.words, word...)
	m.ends = append(m.ends, len(m.words))
}

// inputIn returns the values of the input matrix, at whose start the reader stands.
func (b *BinReader) inputIn(r io.ReaderAt) *io.SectionReader {
	return io.NewSectionReader(r, b.offset, 4*int64(b.Dim)*b.inputRows())
}

// eachWord returns a reader that stands at the first value of the input matrix.
func eachWord(r io.ReaderAt, size int64, visit func(Entry)) (*BinReader, error) {
	b, err := NewBinReader(io.NewSectionReader(r, 0, size), size)
	for err == nil {
		var e Entry
		if e, err = b.Next(); err == nil && !e.Label {
			visit(e)
		}
	}
	if errors.Is(err, io.EOF) {
		err = b.beginInput()
	}
	return b, err
}

// Len returns the number of words in the list.
func (m *Model) Len() int { return len(m.ends) - 1 }

// Word returns the word at a place in the list. Callers must not change it.
func (m *Model) Word(place int) []byte { return m.words[m.ends[place]:m.ends[place+1]] }

// appendRowsOf is AppendRows for the word at a place in the list.
func (m *Model) appendRowsOf(rows []int64, place int) []int64 {
	id := place
	if m.ids != nil {
		id = int(m.ids[place])
	}
	return m.AppendRows(rows, id, m.Word(place))
}

// FiniteVector returns a word's vector, bit for bit as fastText computes it,
// unless it holds NaN or infinity. It costs a read for each n-gram.
func (m *Model) FiniteVector(place int) ([]float32, error) { return m.newSummer(nil).vector(place) }

// A summer works out one vector after another in the same memory.
type summer struct {
	*Model
	held []byte // the last rows of the input matrix, which need no read
	rows []int64
	row  []byte
	sum  []float32
}

func (m *Model) newSummer(held []byte) *summer {
	return &summer{Model: m, held: held, row: make([]byte, 4*m.Dim), sum: make([]float32, m.Dim)}
}

func (s *summer) vector(place int) ([]float32, error) {
	clear(s.sum)
	s.rows = s.appendRowsOf(s.rows[:0], place)
	for _, row := range s.rows {
		data, offset := s.row, row*int64(len(s.row))
		if unheld := s.input.Size() - int64(len(s.held)); offset >= unheld {
			data = s.held[offset-unheld:]
		} else if _, err := s.input.ReadAt(data, offset); err != nil {
			return nil, cutIn("input matrix", err)
		}
		add(s.sum, data)
	}
	average(s.sum, len(s.rows))
	if slices.ContainsFunc(s.sum, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
		return nil, errorf(ErrNotFinite, "the vector of %.40q holds NaN or infinity", s.Word(place))
	}
	return s.sum, nil
}

// average turns the sum of some rows into their mean. It multiplies, as
// fastText does, since dividing would now and then round the other way.
func average(sum []float32, rows int) {
	factor := float32(1 / float64(max(rows, 1)))
	for i := range sum {
		sum[i] *= factor
	}
}
