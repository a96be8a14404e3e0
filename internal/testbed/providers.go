package testbed

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"
)

// A Provider is a hosted S3 service as far as its documentation and its users'
// reports set it apart. Its quirks stand before a real MinIO, which checks the signatures.
type Provider struct {
	Name string
	// Quirks is to be injected into a Proxy for every request.
	Quirks Fault
	// Versioned says that the service keeps old versions in every bucket.
	Versioned bool
}

// Providers returns a fresh profile of each service.
func Providers() []Provider {
	return []Provider{
		{Name: "AWS", Quirks: Amazon},
		{Name: "GCS", Quirks: Google},
		{Name: "R2", Quirks: cloudflare()},
		{Name: "B2", Quirks: backblaze, Versioned: true},
	}
}

// Amazon reads + in a path as a space, and takes no body of unknown length.
func Amazon(w http.ResponseWriter, r *http.Request, server http.Handler) {
	if r.ContentLength < 0 {
		unimplemented(w, r, server)
		return
	}
	if path := r.URL.EscapedPath(); strings.Contains(path, "+") {
		r.URL, _ = r.URL.Parse(strings.ReplaceAll(path, "+", "%20") + "?" + r.URL.RawQuery)
	}
	server.ServeHTTP(w, r)
}

// Archived is how AWS answers a GET of an object that lies in Glacier. A HEAD succeeds.
func Archived(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	S3Error(http.StatusForbidden, "InvalidObjectState", "The operation is not valid for the object's storage class")(w, r, nil)
}

// Google rewrites Accept-Encoding before the signature is checked. It knows neither
// x-id, CRC-64/NVME nor copying in parts, and lists versions as generations.
func Google(w http.ResponseWriter, r *http.Request, server http.Handler) {
	r.Header.Set("Accept-Encoding", r.Header.Get("Accept-Encoding")+",gzip(gfe)")
	query := r.URL.Query()
	copiesPart := query.Has("partNumber") && r.Header.Get("X-Amz-Copy-Source") != ""
	switch {
	case query.Has("x-id"), copiesPart, asksForChecksum(r):
		S3Error(http.StatusBadRequest, "InvalidArgument", "Invalid argument.")(w, r, nil)
	case query.Has("versions"):
		listGenerations(w, r, server)
	default:
		server.ServeHTTP(w, r)
	}
}

var versionID = regexp.MustCompile(`<VersionId>[^<]*</VersionId>`)

func listGenerations(w http.ResponseWriter, r *http.Request, server http.Handler) {
	listing := record(r, server)
	w.WriteHeader(listing.Code)
	_, _ = w.Write(versionID.ReplaceAll(listing.Body.Bytes(), []byte("<Generation>1</Generation>")))
}

// cloudflare has no versions, and takes one write a second for each key.
func cloudflare() Fault {
	var written sync.Map // the time, by path
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		query := r.URL.Query()
		if query.Has("versions") {
			S3Error(http.StatusNotImplemented, "NotImplemented", "ListObjectVersions not implemented")(w, r, nil)
			return
		}
		if r.Method == http.MethodPut && !query.Has("partNumber") {
			if last, ok := written.Load(r.URL.Path); ok && time.Since(last.(time.Time)) < time.Second {
				S3Error(http.StatusTooManyRequests, "TooManyRequests", "Reduce your concurrent request rate for the same object.")(w, r, nil)
				return
			}
			written.Store(r.URL.Path, time.Now())
		}
		server.ServeHTTP(w, r)
	}
}

// backblaze refuses conditional writes and, as it did until 2025, the checksum headers.
func backblaze(w http.ResponseWriter, r *http.Request, server http.Handler) {
	switch {
	case asksForChecksum(r):
		S3Error(http.StatusBadRequest, "InvalidArgument", "Unsupported header received for this API call.")(w, r, nil)
	case r.Method == http.MethodPut && r.Header.Get("If-None-Match")+r.Header.Get("If-Match") != "":
		unimplemented(w, r, server)
	default:
		server.ServeHTTP(w, r)
	}
}

func unimplemented(w http.ResponseWriter, r *http.Request, _ http.Handler) {
	S3Error(http.StatusNotImplemented, "NotImplemented", "A header you provided implies functionality that is not implemented")(w, r, nil)
}

func asksForChecksum(r *http.Request) bool {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Amz-Checksum-") {
			return true
		}
	}
	return false
}
