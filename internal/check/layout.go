package check

import (
	"bytes"
	"io"

	"github.com/ingeotec/acervo/internal/base/pack"
)

// compressedMagics start a file in gzip, zstd, xz and bzip2.
var compressedMagics = []string{"\x1f\x8b\x08", "\x28\xb5\x2f\xfd", "\xfd7zXZ\x00", "BZh"}

// Layout says which of a file's bytes are which, so that it can be packed. It
// goes by the contents, so a model packs well under any name and in any kind.
// Only a failure to read the file is an error.
func (formats Formats) Layout(file io.ReaderAt, size int64) (pack.Layout, error) {
	in := &input{open: func() (io.ReaderAt, error) { return file, nil }}
	head := make([]byte, min(size, 512))
	if _, err := in.ReadAt(head, 0); err != nil {
		return nil, in.err
	}
	for _, magic := range compressedMagics {
		if bytes.HasPrefix(head, []byte(magic)) {
			return pack.Layout{{Length: size, Kind: pack.Raw}}, nil
		}
	}
	for _, format := range formats {
		if format.Layout == nil {
			continue
		}
		if layout := format.Layout(head, in, size); layout != nil || in.err != nil {
			return layout, in.err
		}
	}
	return nil, nil
}
