// Package inveniotest is a stand-in for InvenioRDM. Its routes and replies follow
// that project's REST reference, and its errors the source of invenio-records-resources,
// invenio-drafts-resources and invenio-rdm-records. It has not been compared with a running service.
package inveniotest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// Token is the only one that the server takes.
const Token = "stand-in-deposit-token"

// A Server has one account. Change its fields only between requests.
type Server struct {
	URL string

	Prefix     string // of its DOIs; with none it gives no DOIs
	SearchLags bool   // searches find nothing
	FailAt     int    // the number, from 1, of a request that is carried out, and that a gateway then answers with 504
	Corrupt    bool   // uploads lose their last byte

	mu       sync.Mutex
	requests int
	records  []*Record
}

// Start starts a server for the length of a test.
func Start(t testing.TB) *Server {
	s := &Server{Prefix: "10.1234"}
	mux := http.NewServeMux()
	for pattern, handle := range s.routes() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, handle) })
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Set changes the server's fields, and counts requests from 1 again.
func (s *Server) Set(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = 0
	change()
}

// Published lists the published records, oldest first.
func (s *Server) Published() (published []Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.records {
		if r.Published {
			published = append(published, *r)
		}
	}
	return published
}

// Drafts counts the records that are neither published nor deleted.
func (s *Server) Drafts() (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.records {
		if !r.Published && !r.deleted {
			count++
		}
	}
	return count
}

type object = map[string]any

// A handler returns a status, and what to send as JSON.
type handler func(*http.Request) (int, any)

func (s *Server) serve(w http.ResponseWriter, r *http.Request, handle handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	if s.requests == s.FailAt {
		handle(r)
		http.Error(w, "<html><body><h1>504 Gateway Time-out</h1></body></html>", http.StatusGatewayTimeout)
		return
	}
	var status int
	var reply any
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		status, reply = refuse(http.StatusForbidden, "Permission denied.")
	case strings.Contains(r.URL.Path, "/files") && strings.Contains(r.Header.Get("Accept"), "vnd.inveniordm"):
		status, reply = refuse(http.StatusNotAcceptable, "Invalid 'Accept' header.")
	default:
		status, reply = handle(r)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	if reply != nil {
		_ = json.NewEncoder(w).Encode(reply)
	}
}

func refuse(status int, message string) (int, any) {
	return status, object{"status": status, "message": message}
}

func fieldError(field, message string) object {
	return object{"field": field, "messages": []string{message}}
}

func invalid(errors ...object) (int, any) {
	return http.StatusBadRequest, object{"status": http.StatusBadRequest, "message": "A validation error occurred.", "errors": errors}
}
