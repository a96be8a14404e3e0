// Package transport makes the HTTP clients that move large files.
package transport

import (
	"net"
	"net/http"
	"time"
)

// New returns a transport that speaks HTTP/1, since HTTP/2 would put parallel
// transfers on one connection. It asks for no compression, so that it gets the
// very bytes that have a digest.
func New() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSHandshakeTimeout: 15 * time.Second,
		DisableCompression:  true,
		MaxIdleConnsPerHost: 32,
		IdleConnTimeout:     time.Minute,
	}
}

// Guarded is New with a Guard.
func Guarded(limit time.Duration) *http.Transport {
	t := New()
	Guard(t, limit)
	return t
}

// Client returns a client that shows a token to no other server than the one it was meant for.
func Client(t http.RoundTripper) *http.Client {
	return &http.Client{Transport: t, CheckRedirect: keepTokenAtHome}
}

// keepTokenAtHome is stricter than net/http, which would send a token on to
// another port of the same host, such as a local S3 server's.
func keepTokenAtHome(request *http.Request, via []*http.Request) error {
	if request.URL.Host != via[0].URL.Host || request.URL.Scheme != via[0].URL.Scheme {
		request.Header.Del("Authorization")
	}
	if len(via) >= 10 {
		return http.ErrUseLastResponse
	}
	return nil
}
