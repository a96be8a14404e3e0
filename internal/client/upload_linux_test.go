package client

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
)

// A watchedConn notes whether it is asked to send something that the kernel can read by itself.
type watchedConn struct {
	net.Conn
	gotFile *atomic.Bool
}

func (c watchedConn) ReadFrom(r io.Reader) (int64, error) {
	if limited, ok := r.(*io.LimitedReader); ok {
		_, isFile := limited.R.(syscall.Conn)
		c.gotFile.Store(isFile)
	}
	return io.Copy(c.Conn, r)
}

func TestAFileReachesTheConnectionAsAFileAndStaysOpen(t *testing.T) {
	const size = 1 << 20
	name := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(name, make([]byte, size), 0o644); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer server.Close()

	var gotFile atomic.Bool
	watched := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return watchedConn{conn, &gotFile}, err
	}}
	defer watched.CloseIdleConnections()
	usual := uploads
	uploads = &http.Client{Transport: watched}
	defer func() { uploads = usual }()
	c := &Client{URL: server.URL}
	if err := c.put(t.Context(), "/", plainType, file, size); err != nil {
		t.Fatal(err)
	}

	if !gotFile.Load() {
		t.Error("the connection got a plain reader, so every byte is copied twice")
	}
	if offset, err := file.Seek(0, io.SeekCurrent); offset != size {
		t.Errorf("the file's offset is %d, want %d: %v", offset, size, err)
	}
}
