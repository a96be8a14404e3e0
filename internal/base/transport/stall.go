package transport

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// StallLimit is how long a service may stay silent before it is tried again.
const StallLimit = time.Minute

// Guard makes t's requests fail with os.ErrDeadlineExceeded when no byte has
// been sent or received for so long. A limit on a whole request could not
// tell a stalled transfer from one of many gigabytes.
func Guard(t *http.Transport, limit time.Duration) {
	dialer := net.Dialer{Timeout: min(limit, 15*time.Second)}
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		c, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return conn{c, limit}, nil
	}
}

// Each call on a conn moves both deadlines, since the wait for the reply starts
// while the request is still being sent.
type conn struct {
	net.Conn
	limit time.Duration
}

func (c conn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.limit))
	return c.Conn.Read(p)
}

func (c conn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.limit))
	return c.Conn.Write(p)
}

var buffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}

// ReadFrom sends a request's body in fewer system calls than io.Copy would.
func (c conn) ReadFrom(r io.Reader) (int64, error) {
	buffer := buffers.Get().(*[256 << 10]byte)
	defer buffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{c}, r, buffer[:])
}
