package origin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/release"
)

// patience is short, since another origin may be waiting.
const patience = 15 * time.Second

var webClient = transport.Client(transport.Guarded(patience))

// A web is a collection on a web server.
type web struct {
	root  *url.URL
	token string // only the daemon's origin has one

	mu    sync.Mutex
	bases []*url.URL // where the collection may be, until its index is found at one

	offersPacking atomic.Bool
	gauge         pack.Gauge
}

// Daemon returns the origin of a collection on the daemon at a URL. The token may be empty.
func Daemon(daemonURL, token, collection string) (Origin, error) {
	root, err := url.Parse(daemonURL)
	if err != nil {
		return nil, fault.Invalid.Errorf("ACERVO_URL is not a URL")
	}
	return &web{root: root, token: token, bases: []*url.URL{root.JoinPath("files", collection)}}, nil
}

// newWeb takes the URL of a mirror's root, of a daemon, or of the collection itself.
func newWeb(root *url.URL, collection string) *web {
	root.Path = strings.TrimRight(root.Path, "/")
	return &web{root: root, bases: []*url.URL{root.JoinPath(collection), root.JoinPath("files", collection), root}}
}

func (w *web) String() string {
	return (&url.URL{Scheme: w.root.Scheme, Host: w.root.Host, Path: w.root.Path}).String()
}

func (w *web) Open(ctx context.Context, release, file string, part Range) (io.ReadCloser, error) {
	base, err := w.base(ctx)
	if err != nil {
		return nil, err
	}
	response, err := w.get(ctx, base, path.Join(release, file), part, Range{})
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// base returns where the index is, or else the URL as it was given.
func (w *web) base(ctx context.Context) (*url.URL, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.bases) == 1 {
		return w.bases[0], nil
	}
	for i, base := range w.bases {
		response, err := w.get(ctx, base, release.IndexFile, Range{}, Range{})
		if err == nil {
			w.bases = w.bases[i : i+1]
			return base, response.Body.Close()
		}
		if !errors.Is(err, fault.NotFound) {
			return nil, err
		}
	}
	return w.root, nil
}

// get asks for part of a file. Unless packed is zero, a daemon may answer with that range packed instead.
func (w *web) get(ctx context.Context, base *url.URL, file string, part, packed Range) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, transport.Below(base, file), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", transport.AcceptEncoding(file))
	if w.token != "" {
		request.Header.Set("Authorization", "Bearer "+w.token)
	}
	wanted := http.StatusOK
	if part != (Range{}) {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", part.Offset, part.Offset+part.Length-1))
		wanted = http.StatusPartialContent
	}
	if packed != (Range{}) {
		pack.Ask(request, packed.Offset, packed.Length)
	}
	response, err := webClient.Do(request)
	if err != nil {
		return nil, fault.Unavailable.Errorf("%w", errors.Unwrap(err))
	}
	status := response.StatusCode
	if pack.Offered(response.Header) {
		w.offersPacking.Store(true)
	}
	if status == wanted || status == http.StatusOK && pack.IsPacked(response.Header) {
		return response, nil
	}
	_ = response.Body.Close()
	switch {
	case status == http.StatusOK:
		return nil, ErrNoRanges
	case status == http.StatusRequestedRangeNotSatisfiable:
		return nil, fault.NotFound.Errorf("%w of %s", errShort, file)
	case status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return nil, fault.Unavailable.Errorf("it answered %s", response.Status)
	default: // S3 answers 403 for what is absent
		return nil, fault.NotFound.Errorf("it answered %s for %s", response.Status, file)
	}
}
