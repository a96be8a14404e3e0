// Package hubtest runs a strict stand-in for the Hugging Face Hub on loopback.
//
// It refuses what the Hub or its storage would refuse, and like them it takes an
// LFS object's digest on trust. Objects lie on disk, so it can take gigabytes.
// Its own tests prove it against the Hub's Python client.
package hubtest

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/internal/testbed"
)

// The tokens that the Hub knows.
const (
	Token     = "hf_write"
	ReadToken = "hf_read"
)

// A Hub is a running stand-in.
type Hub struct {
	URL string // the endpoint, under the host name localhost
	// Front and Storage stand before the Hub and its storage, if Start started it.
	Front, Storage *testbed.Proxy

	storageURL string // under another host name, as clients need it to be
	partSize   int64  // larger objects are uploaded in parts
	dir        string // or "" in a sink
	servers    []*httptest.Server

	mu      sync.Mutex
	repos   map[string]*repo  // by the lower-case path of the repo's page
	grants  map[string]*grant // by signature
	batches int

	overQuota bool
}

// New starts a Hub that keeps its objects in dir.
func New(dir string) *Hub {
	h := &Hub{partSize: 16_000_000, dir: dir, repos: map[string]*repo{}, grants: map[string]*grant{}}
	front, storage := httptest.NewServer(h.routes()), httptest.NewServer(http.HandlerFunc(h.storage))
	h.servers = []*httptest.Server{front, storage}
	h.URL, h.storageURL = byName(front.URL), storage.URL
	return h
}

// NewSink starts a Hub that takes LFS objects and cannot give them back, for timing uploads.
func NewSink() *Hub { return New("") }

// Start is New for a test: with proxies, and with parts so small that a few megabytes make many.
func Start(t testing.TB) *Hub {
	h := New(t.TempDir())
	t.Cleanup(h.Close)
	h.Front, h.Storage = testbed.NewProxy(t, h.URL), testbed.NewProxy(t, h.storageURL)
	h.URL, h.storageURL, h.partSize = byName(h.Front.URL), h.Storage.URL, 256<<10
	return h
}

func byName(url string) string { return strings.Replace(url, "127.0.0.1", "localhost", 1) }

// Close stops the Hub.
func (h *Hub) Close() {
	for _, server := range h.servers {
		server.CloseClientConnections()
		server.Close()
	}
}

// Env is the environment that aims a client at this Hub.
func (h *Hub) Env() []string { return []string{"HF_ENDPOINT=" + h.URL, "HF_TOKEN=" + Token} }

// Client returns a client that may write, and that takes so much silence for a stall.
func (h *Hub) Client(silence time.Duration) *hub.Client {
	client, _ := hub.NewClient(h.URL, func() string { return Token }, silence)
	return client
}

// A request is what a route is given. The Hub is locked while the route runs.
type request struct {
	*http.Request
	reply http.ResponseWriter
	repo  *repo
}

// A route returns what is to be sent as JSON, or nil if it has replied itself.
type route func(request) (any, error)

func (h *Hub) routes() http.Handler {
	// The two sets of patterns overlap, which one ServeMux does not allow.
	api, models, datasets := http.NewServeMux(), http.NewServeMux(), http.NewServeMux()
	api.Handle("GET /api/whoami-v2", h.handle(whoami))
	api.Handle("POST /api/repos/create", h.handle(h.create))
	api.Handle("POST /api/validate-yaml", h.handle(validate))
	api.Handle("POST /api/complete_multipart", h.handle(h.complete))
	for _, kind := range []struct {
		name, prefix string
		web          *http.ServeMux
	}{{"models", "", models}, {"datasets", "/datasets", datasets}} {
		add := func(mux *http.ServeMux, method, pattern string, open func(string, route) route, r route) {
			mux.Handle(method+" "+pattern, h.handle(open(kind.prefix, r)))
		}
		base := "/api/" + kind.name + "/{owner}/{name}"
		add(api, "GET", base, h.reading, info)
		add(api, "GET", base+"/revision/{revision}", h.reading, info)
		add(api, "GET", base+"/refs", h.reading, refs)
		add(api, "GET", base+"/tree/{revision}", h.reading, tree)
		add(api, "GET", base+"/tree/{revision}/{path...}", h.reading, tree)
		add(api, "POST", base+"/paths-info/{revision}", h.reading, pathsInfo)
		add(api, "POST", base+"/preupload/{revision}", h.writing, preupload)
		add(api, "POST", base+"/commit/{revision}", h.writing, commit)
		add(api, "POST", base+"/branch/{branch}", h.writing, createBranch)
		add(api, "DELETE", base+"/branch/{branch}", h.writing, deleteBranch)
		add(api, "POST", base+"/tag/{revision}", h.writing, createTag)
		add(api, "DELETE", base+"/tag/{tag}", h.writing, deleteTag)
		add(api, "GET", base+"/lfs-files", h.writing, listObjects)
		add(api, "POST", base+"/lfs-files/batch", h.writing, erase)
		add(api, "GET", "/api/resolve-cache/"+kind.name+"/{owner}/{name}/{revision}/{path...}", h.reading, cached)

		base = kind.prefix + "/{owner}/{name}"
		add(kind.web, "GET", base+"/resolve/{revision}/{path...}", h.reading, h.resolve)
		add(kind.web, "POST", base+"/info/lfs/objects/batch", h.writing, h.batch)
		add(kind.web, "POST", base+"/info/lfs/objects/verify", h.writing, verify)
	}
	mux := http.NewServeMux()
	mux.Handle("/api/", api)
	mux.Handle("/datasets/", datasets)
	mux.Handle("/", models)
	return mux
}

func (h *Hub) handle(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		answer, err := route(request{Request: r, reply: w})
		if refusal, ok := errors.AsType[*hub.Error](err); ok {
			refusal.Write(w)
		} else if err != nil {
			(&hub.Error{Status: http.StatusInternalServerError, Message: err.Error()}).Write(w)
		} else if answer != nil {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(answer)
		}
	}
}

func refuse(status int, format string, args ...any) error {
	return &hub.Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

func missing(code, format string, args ...any) error {
	return &hub.Error{Status: http.StatusNotFound, Code: code, Message: fmt.Sprintf(format, args...)}
}

func (r request) token() string { return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") }

// authorize refuses a request without a known token, or one that may not write if it must.
func (r request) authorize(write bool) error {
	switch token := r.token(); {
	case token == "":
		return refuse(http.StatusUnauthorized, "Invalid username or password.")
	case token != Token && token != ReadToken:
		return refuse(http.StatusUnauthorized, "Invalid credentials in Authorization header")
	case write && token != Token:
		return refuse(http.StatusForbidden, "You have read access but not the required permissions for this operation")
	}
	return nil
}

func (h *Hub) reading(prefix string, next route) route {
	return func(r request) (any, error) {
		r.repo = h.repos[strings.ToLower(prefix+"/"+r.PathValue("owner")+"/"+strings.TrimSuffix(r.PathValue("name"), ".git"))]
		if r.repo == nil || r.repo.private || r.token() != "" {
			if err := r.authorize(false); err != nil {
				return nil, err
			}
		}
		if r.repo == nil {
			return nil, missing(hub.RepoNotFound, "Repository not found")
		}
		return next(r)
	}
}

func (h *Hub) writing(prefix string, next route) route {
	return h.reading(prefix, func(r request) (any, error) {
		if err := r.authorize(true); err != nil {
			return nil, err
		}
		return next(r)
	})
}

// decode reads the request's body, which must be declared as mediaType.
func (r request) decode(mediaType string, v any) error {
	if got := r.Header.Get("Content-Type"); got != mediaType {
		return refuse(http.StatusUnsupportedMediaType, "Content-Type is %q, not %s", got, mediaType)
	}
	if err := json.NewDecoder(r.Body).Decode(v); err != nil {
		return refuse(http.StatusBadRequest, "Invalid body: %v", err)
	}
	return nil
}

const plainJSON = "application/json"

// endpoint is the Hub's address as the client knows it, which may be a proxy's.
func (r request) endpoint() string { return "http://" + r.Host }

func whoami(r request) (any, error) {
	return json.RawMessage(`{"type":"user","name":"acme","orgs":[],"auth":{"type":"access_token","accessToken":{"displayName":"test","role":"write"}}}`), r.authorize(false)
}

func randomHex(bytes int) string {
	raw := make([]byte, bytes)
	_, _ = rand.Read(raw)
	return fmt.Sprintf("%x", raw)
}
