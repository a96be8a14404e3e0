package safetensors

import (
	"io"

	"github.com/ingeotec/acervo/internal/base/pack"
)

// layOut finds the tensors of floats.
func layOut(head []byte, file io.ReaderAt, size int64) (layout pack.Layout) {
	if !startsWithHeader(head) {
		return nil
	}
	h, err := ReadHeader(io.NewSectionReader(file, 0, size), size)
	if err != nil || len(h.Tensors) == 0 {
		return nil
	}
	start := size - h.Tensors[len(h.Tensors)-1].Offsets[1] // the tensors reach the file's end
	for _, t := range h.Tensors {
		float, _ := t.Float()
		layout = layout.Add(float.Span(start+t.Offsets[0], t.Size()))
	}
	return layout
}
