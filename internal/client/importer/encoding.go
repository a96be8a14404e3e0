package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/check"
)

// A content is the file that a reply carries from its first byte.
type content struct {
	*bufio.Reader
	// unpacked says that the host had packed it. Then the reply's length and
	// ranges are not the file's, and gzip's own checksum shows that it is whole.
	unpacked bool
}

// contentOf takes off the gzip that a host has put around the file of that name.
// Many hosts say Content-Encoding: gzip of a .gz file that they send as it is,
// so such a file is unpacked only if there is gzip inside it too.
func contentOf(reply *http.Response, name string) (content, error) {
	body := bufio.NewReaderSize(reply.Body, check.HeadSize)
	switch encoding := encodingOf(reply); encoding {
	case "gzip", "x-gzip":
	case "br", "zstd", "deflate", "compress":
		return content{}, linkError{error: fmt.Errorf("its host sends it packed as %s, unasked; download it with a browser, and map it with --rewrite", encoding)}
	default: // none, or a word that is no packing, such as UTF-8
		return content{Reader: body}, nil
	}
	if !transport.StartsAsGzip(body) || transport.NamedGzip(name) && !holdsGzip(body) {
		return content{Reader: body}, nil
	}
	inner, err := gzip.NewReader(body)
	if err != nil {
		return content{}, cutShort(err)
	}
	return content{bufio.NewReaderSize(&linkBody{ReadCloser: inner}, check.HeadSize), true}, nil
}

func encodingOf(reply *http.Response) string {
	return strings.ToLower(strings.TrimSpace(reply.Header.Get("Content-Encoding")))
}

// holdsGzip reports whether a gzip stream's contents are gzip, and leaves the stream unread.
func holdsGzip(body *bufio.Reader) bool {
	head, _ := body.Peek(check.HeadSize)
	inner, err := gzip.NewReader(bytes.NewReader(head))
	return err == nil && transport.StartsAsGzip(bufio.NewReader(inner))
}

// A linkBody marks its failure as the link's, apart from those of the disk that
// it is copied to. It repeats it, so that it is not lost on a look ahead.
type linkBody struct {
	io.ReadCloser
	failure error
}

func (b *linkBody) Read(p []byte) (int, error) {
	if b.failure != nil {
		return 0, b.failure
	}
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.failure = cutShort(err)
		return n, b.failure
	}
	return n, err
}

func cutShort(err error) error {
	if _, marked := errors.AsType[linkError](err); marked {
		return err
	}
	return linkError{error: fmt.Errorf("the reply was cut short: %w", err), passing: true}
}
