package pytorch

import (
	"archive/zip"
	"bufio"
	"io"

	"github.com/ingeotec/acervo/internal/base/pack"
)

// Layout finds the storages of floats, for packing. It returns nil for any other file, or a broken one.
func Layout(head []byte, file io.ReaderAt, size int64) pack.Layout {
	switch {
	case !Starts(head):
		return nil
	case startsAsZip(head):
		return layOutZip(file, size)
	default:
		return layOutLegacy(file, size)
	}
}

func layOutZip(file io.ReaderAt, size int64) (layout pack.Layout) {
	entries, err := new(File).readZipPickles(file, size)
	if err != nil {
		return nil
	}
	var end int64
	for _, e := range entries {
		start, err := e.file.DataOffset()
		if err != nil || e.file.Method != zip.Store || start < end || e.storage.Size > size-start {
			return nil
		}
		layout = layout.Add(e.storage.Float.Span(start, e.storage.Size))
		end = start + e.storage.Size
	}
	return layout
}

func layOutLegacy(file io.ReaderAt, size int64) (layout pack.Layout) {
	section := io.NewSectionReader(file, 0, size)
	r := bufio.NewReaderSize(section, 64<<10)
	order, err := new(File).readLegacyPickles(r)
	if err != nil {
		return nil
	}
	read, _ := section.Seek(0, io.SeekCurrent) // it cannot fail
	end := read - int64(r.Buffered())
	for _, storage := range order {
		start := end + 8 // past its count
		if storage.Size > size-start {
			return nil
		}
		layout = layout.Add(storage.Float.Span(start, storage.Size))
		end = start + storage.Size
	}
	return layout
}
