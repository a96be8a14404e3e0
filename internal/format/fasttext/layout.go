package fasttext

import (
	"bytes"
	"errors"
	"io"

	"github.com/ingeotec/acervo/internal/base/pack"
)

// layOutBin finds a model's two matrices.
func layOutBin(head []byte, file io.ReaderAt, size int64) pack.Layout {
	if !startsAsBin(head) {
		return nil
	}
	b, err := NewBinReader(io.NewSectionReader(file, 0, size), size)
	for err == nil {
		_, err = b.Next()
	}
	if !errors.Is(err, io.EOF) || b.beginInput() != nil {
		return nil
	}
	width := 4 * int64(b.Dim)
	return b.layOutInput(b.offset).Add(pack.Span{
		Offset: b.offset + width*b.inputRows() + matrixHead,
		Length: width * b.outputRows(),
		Kind:   pack.Float32,
	})
}

// layOutVec takes all of a .vec for numbers, since its words are a small share of it.
func layOutVec(head []byte, _ io.ReaderAt, size int64) pack.Layout {
	if !vecHeader().Match(head) {
		return nil
	}
	if _, err := NewVecReader(bytes.NewReader(head)); err != nil {
		return nil
	}
	return pack.Layout{{Length: size, Kind: pack.Decimals}}
}

// layOutInput follows fastText 0.9.2, which fills the input matrix in tenths,
// each from a generator seeded with its number, and leaves the rows that no
// word hashes to as they are. The file does not record another seed, or that
// another tool made it; then no row matches, and all go as other floats do.
func (h *Header) layOutInput(start int64) (layout pack.Layout) {
	dim, rows := int64(h.Dim), h.inputRows()
	tenth := rows * dim / 10
	var row int64 // the first that has no span yet
	addUpTo := func(end int64, span pack.Span) {
		span.Offset, span.Length = start+4*dim*row, 4*dim*(end-row)
		layout = layout.Add(span)
		row = max(row, end)
	}
	for part := range int64(10) {
		firstValue := part * tenth
		addUpTo((firstValue+dim-1)/dim, pack.Span{Kind: pack.Float32}) // a row that two parts share
		generator := pack.NewUniform(uint32(part), float32(1/float64(dim))).Skip(row*dim - firstValue)
		addUpTo((firstValue+tenth)/dim, pack.Span{Kind: pack.Seeded, Columns: int(dim), Generator: generator})
	}
	addUpTo(rows, pack.Span{Kind: pack.Float32})
	return layout
}
