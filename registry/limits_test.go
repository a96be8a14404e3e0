package registry

import (
	"bufio"
	"bytes"
	"io"
	"log/slog"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// These limits are minutes long, so they are tried on a made-up clock, over a pipe.
func TestSlowAndIdleClients(t *testing.T) {
	const size = 3 * stride
	for _, c := range []struct {
		name      string
		perSecond int64
		whole     bool
	}{{"a slow download", 8 << 10, true}, {"one below the limit", 6 << 10, false}} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				conn := serveOnPipe(t, make([]byte, size))
				_, _ = io.WriteString(conn, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
				replies := bufio.NewReader(conn)
				response, err := http.ReadResponse(replies, nil)
				if err != nil {
					t.Fatal(err)
				}
				defer response.Body.Close()
				var got, n int64
				for ; err == nil && got < size; got += n {
					time.Sleep(time.Second)
					n, err = io.CopyN(io.Discard, response.Body, c.perSecond)
				}
				if whole := got == size; whole != c.whole {
					t.Fatalf("got %d of %d bytes: %v", got, size, err)
				}
				start := time.Now()
				if _, _ = io.Copy(io.Discard, replies); c.whole && time.Since(start) != 2*time.Minute {
					t.Errorf("the idle connection was closed after %s", time.Since(start))
				}
			})
		})
	}
}

func serveOnPipe(t *testing.T, file []byte) net.Conn {
	d := &daemon{log: slog.New(slog.DiscardHandler), metrics: newMetrics()}
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.GET("/", func(c *gin.Context) { d.send(c, "file", digest.Of(file), bytes.NewReader(file)) })
	near, far := net.Pipe()
	listener := make(pipeListener, 1)
	listener <- far
	server := d.server(router)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return near
}

type pipeListener chan net.Conn

func (l pipeListener) Addr() net.Addr { return new(net.UnixAddr) }
func (l pipeListener) Close() error   { close(l); return nil }

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
