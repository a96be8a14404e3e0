package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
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
	return content{bufio.NewReaderSize(transport.Marked(inner, cutShort), check.HeadSize), true}, nil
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

// cutShort marks a failure to read as the link's.
func cutShort(err error) error {
	if _, marked := errors.AsType[linkError](err); marked {
		return err
	}
	return linkError{error: fmt.Errorf("the reply was cut short: %w", err), passing: true}
}
