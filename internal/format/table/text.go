package table

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ingeotec/acervo/internal/base/gunzip"
)

// Text returns the UTF-8 text of a stream that may be gzipped, and may begin
// with the byte order mark of UTF-8 or UTF-16.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(gunzip.NewReader(r), unicode.BOMOverride(transform.Nop))
}
