package testbed

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
)

// A Proxy stands before a server, counts what passes and breaks it on demand.
// It keeps the Host header, so signed requests stay valid.
type Proxy struct {
	URL string
	// Requests counts what reached the proxy; Up and Down, the bytes of the
	// bodies that it passed to the server and from it.
	Requests, Up, Down atomic.Int64

	forward http.Handler
	mu      sync.Mutex
	plans   []*plan
}

// A Fault answers a request in the server's place, with its help or without.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

type plan struct {
	fault Fault
	times int
	match func(*http.Request) bool
}

// Always is a number of times that does not run out.
const Always = 1 << 30

// NewProxy starts a proxy for the server at target, until the test ends.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	to, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	p := new(Proxy)
	transport := &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 32}
	p.forward = &httputil.ReverseProxy{
		Transport: transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = to.Scheme, to.Host
			if r.Out.Body != nil {
				r.Out.Body = counted{r.Out.Body, &p.Up}
			}
		},
		ModifyResponse: func(r *http.Response) error {
			r.Body = counted{r.Body, &p.Down}
			return nil
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		ErrorLog:     log.New(io.Discard, "", 0),
	}
	server := httptest.NewServer(p)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		transport.CloseIdleConnections()
	})
	p.URL = server.URL
	return p
}

// Inject meets the next requests that match with a fault, so many times. A nil
// match takes any. Faults wait their turn in the order in which they were injected.
func (p *Proxy) Inject(fault Fault, times int, match func(*http.Request) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.plans = append(p.plans, &plan{fault, times, match})
}

// Heal drops the faults that have not run out, and says how many there were.
func (p *Proxy) Heal() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	left := len(p.plans)
	p.plans = nil
	return left
}

// Method matches the requests of one method.
func Method(method string) func(*http.Request) bool {
	return func(r *http.Request) bool { return r.Method == method }
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.Requests.Add(1)
	if fault := p.next(r); fault != nil {
		fault(w, r, p.forward)
		return
	}
	p.forward.ServeHTTP(w, r)
}

func (p *Proxy) next(r *http.Request) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, plan := range p.plans {
		if plan.match == nil || plan.match(r) {
			if plan.times--; plan.times == 0 {
				p.plans = slices.Delete(p.plans, i, i+1)
			}
			return plan.fault
		}
	}
	return nil
}

// Status answers with an HTTP status and a gateway's page.
func Status(status int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		fmt.Fprintf(w, "<html><body><h1>%d %s</h1></body></html>", status, http.StatusText(status))
	}
}

// S3Error answers with one of S3's errors.
func S3Error(status int, code, message string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/xml")
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
	}
}

// Expired refuses credentials that have run out, as S3 does. For the Hub, use Status(401).
func Expired(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	S3Error(http.StatusBadRequest, "ExpiredToken", "The provided token has expired.")(w, r, nil)
}

// Stall takes a request and never answers.
func Stall(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// CutRequest drops the connection halfway through the request's body.
func CutRequest(w http.ResponseWriter, r *http.Request, server http.Handler) {
	half := io.LimitReader(r.Body, r.ContentLength/2)
	if r.ContentLength < 0 { // it comes in chunks
		body, _ := io.ReadAll(r.Body)
		half = io.MultiReader(bytes.NewReader(firstHalf(body)), iotest.ErrReader(io.ErrUnexpectedEOF))
	}
	r.Body = io.NopCloser(half)
	LoseReply(w, r, server)
}

// LoseReply lets the server act, and drops the connection in place of its reply.
func LoseReply(_ http.ResponseWriter, r *http.Request, server http.Handler) {
	record(r, server)
	panic(http.ErrAbortHandler)
}

// CutReply drops the connection halfway through the reply's body.
func CutReply(w http.ResponseWriter, r *http.Request, server http.Handler) {
	alterReply(w, r, server, firstHalf)
	panic(http.ErrAbortHandler)
}

// StallReply goes silent halfway through the reply's body.
func StallReply(w http.ResponseWriter, r *http.Request, server http.Handler) {
	alterReply(w, r, server, firstHalf)
	<-r.Context().Done()
}

// FlipRequest changes one bit of the request's body.
func FlipRequest(w http.ResponseWriter, r *http.Request, server http.Handler) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(flip(body)))
	server.ServeHTTP(w, r)
}

// FlipReply changes one bit of the reply's body.
func FlipReply(w http.ResponseWriter, r *http.Request, server http.Handler) {
	alterReply(w, r, server, flip)
}

func alterReply(w http.ResponseWriter, r *http.Request, server http.Handler, alter func([]byte) []byte) {
	reply := record(r, server)
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(alter(reply.Body.Bytes()))
	_ = http.NewResponseController(w).Flush()
}

// record lets the server act, and keeps its reply.
func record(r *http.Request, server http.Handler) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	server.ServeHTTP(reply, r)
	return reply
}

func firstHalf(body []byte) []byte { return body[:len(body)/2] }

func flip(body []byte) []byte {
	if len(body) > 0 {
		body[len(body)/2] ^= 1
	}
	return body
}

type counted struct {
	io.ReadCloser
	total *atomic.Int64
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.total.Add(int64(n))
	return n, err
}
