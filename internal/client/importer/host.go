package importer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/ingeotec/acervo/internal/base/transport"
)

const (
	// connectionsPerHost is fewer than a browser opens.
	connectionsPerHost = 4
	// maxSilences is how many requests in a row may get no answer before a host
	// is taken to be down, so that its links do not each wait for it.
	maxSilences   = 3 * connectionsPerHost
	maxRetryAfter = 5 * time.Minute
)

// patience is how long a server may send nothing. Tests shorten it.
var patience = transport.StallLimit

// A host is one server, as all who download from it see it.
type host struct {
	client http.Client

	mu       sync.Mutex
	resume   time.Time // it has asked to be left alone until then
	silences int
	down     error
}

// hostOf returns the host of a link. Local files have a client of their own,
// which no redirect from the web can reach.
func hostOf(link *url.URL) *host {
	if link.Scheme == "file" {
		return &host{client: http.Client{Transport: http.NewFileTransport(http.Dir(filepath.VolumeName(link.Host) + "/"))}}
	}
	return &host{client: http.Client{Transport: transport.Guarded(patience)}}
}

// A linkError is the fault of a link or its server, and does not stop the others.
type linkError struct {
	error
	passing bool // trying again may help
	status  int
}

func (e linkError) Unwrap() error { return e.error }

// get returns a successful reply, or a linkError. So do reads of its body.
func (h *host) get(ctx context.Context, link *url.URL, header http.Header) (*http.Response, error) {
	if err := h.wait(ctx); err != nil {
		return nil, err
	}
	header.Set("User-Agent", "acervo-import")
	header.Set("Accept-Encoding", transport.AcceptEncoding(link.Path))
	reply, err := h.client.Do((&http.Request{Method: http.MethodGet, URL: link, Header: header}).WithContext(ctx))
	h.note(reply, errors.Unwrap(err))
	if err != nil {
		return nil, linkError{error: errors.Unwrap(err), passing: true}
	}
	reply.Body = transport.Marked(reply.Body, cutShort)
	if status := reply.StatusCode; status != http.StatusOK && status != http.StatusPartialContent {
		_ = reply.Body.Close()
		passing := status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
		return nil, linkError{fmt.Errorf("%d %s", status, http.StatusText(status)), passing, status}
	}
	return reply, nil
}

func (h *host) wait(ctx context.Context) error {
	h.mu.Lock()
	resume, down := h.resume, h.down
	h.mu.Unlock()
	if down != nil {
		return linkError{error: down}
	}
	select {
	case <-time.After(time.Until(resume)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (h *host) note(reply *http.Response, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		if h.silences++; h.silences >= maxSilences {
			h.down = fmt.Errorf("its host does not answer: %w", err)
		}
		return
	}
	h.silences = 0
	if reply.StatusCode < 400 {
		return
	}
	after := reply.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		h.resume = time.Now().Add(min(time.Duration(seconds)*time.Second, maxRetryAfter))
	} else if at, err := http.ParseTime(after); err == nil {
		h.resume = time.Now().Add(min(time.Until(at), maxRetryAfter))
	}
}
