package parquet

import (
	"io"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ingeotec/acervo/internal/base/pack"
)

// layOut finds the chunks that are not worth packing. Snappy and LZ4 only drop
// repeats, and leave bytes that zstd still shortens, so theirs count as text.
func layOut(head []byte, r io.ReaderAt, size int64) (layout pack.Layout) {
	if !startsAsParquet(head) {
		return nil
	}
	file, err := open(r, size)
	if err != nil {
		return nil
	}
	var end int64
	for _, group := range file.Metadata().RowGroups {
		for _, column := range group.Columns {
			chunk := &column.MetaData
			start, length := startOf(chunk), chunk.TotalCompressedSize
			inOrder := start >= end && length >= 0 && length <= size-start
			if inOrder && (chunk.Codec == format.Zstd || chunk.Codec == format.Gzip || chunk.Codec == format.Brotli) {
				layout = layout.Add(pack.Span{Offset: start, Length: length, Kind: pack.Raw})
				end = start + length
			}
		}
	}
	return layout
}
