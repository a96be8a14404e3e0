package keras

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/format/hdf5"
)

func startsAsHDF5(head []byte) bool { return bytes.HasPrefix(head, []byte("\x89HDF\r\n\x1a\n")) }

// layOut finds the datasets of floats.
func layOut(head []byte, at io.ReaderAt, size int64) (layout pack.Layout) {
	if !startsAsHDF5(head) {
		return nil
	}
	file, err := hdf5.Open(at, size)
	if err != nil {
		return nil
	}
	slices.SortFunc(file.Datasets, func(a, b *hdf5.Dataset) int { return cmp.Compare(a.Offset, b.Offset) })
	for _, d := range file.Datasets {
		layout = layout.Add(d.Float.Span(d.Offset, d.Size))
	}
	return layout
}
