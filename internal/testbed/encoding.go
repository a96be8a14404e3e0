package testbed

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// These faults are the ways in which real hosts pack a file, or say that they did.

// PackReply packs each whole reply as it goes, asked or not, and ignores ranges.
func PackReply(w http.ResponseWriter, r *http.Request, server http.Handler) {
	if file, ok := wholeFile(w, r, server); ok {
		w.Header().Set("Content-Encoding", "gzip")
		sendWithNoLength(w, Gzip(file))
	}
}

// StorePacked is a bucket to which each file was uploaded packed, with a
// Content-Encoding. S3 sends that to every client, and counts ranges in packed bytes.
func StorePacked(w http.ResponseWriter, r *http.Request, server http.Handler) {
	if file, ok := wholeFile(w, r, server); ok {
		w.Header().Set("Content-Encoding", "gzip")
		sendStored(w, r, Gzip(file))
	}
}

// LabelAsPacked sends the file as it is, and calls it packed, as Apache's
// AddEncoding does with a .gz file.
func LabelAsPacked(w http.ResponseWriter, r *http.Request, server http.Handler) {
	if file, ok := wholeFile(w, r, server); ok {
		w.Header().Set("Content-Encoding", "gzip")
		sendStored(w, r, file)
	}
}

// Transcode is Google Cloud Storage with a gzip file that is labelled as packed.
// A client that does not accept gzip gets its contents, with no length and no ranges.
func Transcode(w http.ResponseWriter, r *http.Request, server http.Handler) {
	accepted := strings.Contains(r.Header.Get("Accept-Encoding"), "gzip")
	file, ok := wholeFile(w, r, server)
	if !ok {
		return
	}
	contents, err := gzip.NewReader(bytes.NewReader(file))
	switch {
	case err != nil:
		sendStored(w, r, file)
	case accepted:
		w.Header().Set("Content-Encoding", "gzip")
		sendStored(w, r, file)
	default:
		plain, _ := io.ReadAll(contents)
		sendWithNoLength(w, plain)
	}
}

// CutUnsized sends a reply that only the connection's end delimits, as HTTP/1.0
// does, and ends it after so many bytes. A client sees nothing wrong.
func CutUnsized(after int) Fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		file, ok := wholeFile(w, r, server)
		if !ok {
			return
		}
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			panic(err)
		}
		defer conn.Close()
		_, _ = fmt.Fprintf(conn, "HTTP/1.0 200 OK\r\n\r\n%s", file[:min(after, len(file))])
	}
}

// Gzip returns data packed.
func Gzip(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

// wholeFile asks the server for all of a file. It passes a refusal on.
func wholeFile(w http.ResponseWriter, r *http.Request, server http.Handler) ([]byte, bool) {
	plain := r.Clone(r.Context())
	plain.Header.Del("Range")
	plain.Header.Del("Accept-Encoding")
	reply := httptest.NewRecorder()
	server.ServeHTTP(reply, plain)
	if reply.Code != http.StatusOK {
		w.WriteHeader(reply.Code)
	}
	return reply.Body.Bytes(), reply.Code == http.StatusOK
}

func sendStored(w http.ResponseWriter, r *http.Request, data []byte) {
	// ServeContent leaves the length out of a reply that has an encoding.
	w.Header().Set("Content-Length", fmt.Sprint(len(data)))
	http.ServeContent(w, r, "", time.Unix(1e9, 0), bytes.NewReader(data))
}

func sendWithNoLength(w http.ResponseWriter, data []byte) {
	_ = http.NewResponseController(w).Flush()
	_, _ = w.Write(data)
}
