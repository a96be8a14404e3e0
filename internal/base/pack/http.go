package pack

import (
	"fmt"
	"net/http"
	"sync/atomic"
)

// rangeHeader repeats what Range says, since a caching proxy drops that header
// and must not be sent a whole file packed in place of a part.
const rangeHeader = "Acervo-Pack"

// Ask tells a daemon that it may answer a GET with this range of the file,
// packed. Any other server ignores it, so the reply's Content-Type says which came.
func Ask(r *http.Request, offset, length int64) {
	r.Header.Set(rangeHeader, fmt.Sprintf(version+" %d+%d", offset, length))
}

// Asked returns the range that Ask put in a request, if it lies within a file of that size.
func Asked(r *http.Request, size int64) (offset, length int64, ok bool) {
	value := r.Header.Get(rangeHeader)
	if value == "" || r.Method != http.MethodGet {
		return 0, 0, false
	}
	_, err := fmt.Sscanf(value, version+" %d+%d", &offset, &length)
	return offset, length, err == nil && offset >= 0 && length > 0 && length <= size-offset
}

// Offer marks a reply as coming from a daemon that packs.
func Offer(h http.Header) { h.Set(rangeHeader, version) }

// Offered reports whether a reply has Offer's mark.
func Offered(h http.Header) bool { return h.Get(rangeHeader) == version }

// IsPacked reports whether a body is a packed stream.
func IsPacked(h http.Header) bool { return h.Get("Content-Type") == MediaType }

// A Counter counts the bytes that are written to it. It is safe for concurrent use.
type Counter struct{ atomic.Int64 }

func (c *Counter) Write(p []byte) (int, error) {
	c.Add(int64(len(p)))
	return len(p), nil
}
