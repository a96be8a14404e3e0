// Package xtest is a stand-in for the lookup of the X API v2. It follows X's
// documentation, and has not been compared with the live service.
package xtest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/format/tweet"
)

// Token is the one bearer token that a Server accepts.
const Token = "AAAA-test-bearer"

// A Server answers GET /2/tweets. Set its fields while no call is under way.
type Server struct {
	URL         string
	Tweets      map[int64]tweet.Tweet // any other ID is not found
	Protected   map[int64]bool
	Unavailable map[int64]bool
	PostNames   bool            // it knows only the names in X's API description, not those in its guides
	Edited      map[int64]int64 // to the ID of the newest version
	Quota       int             // of tweets, if not 0
	Rate        int             // calls in each window of a second, if not 0
	Outages     int             // the next calls to answer with 503

	Calls, Billed, Throttled int

	mu     sync.Mutex
	window int64
	used   int
}

// Start runs a Server until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{Tweets: map[int64]tweet.Tweet{}, Protected: map[int64]bool{}, Unavailable: map[int64]bool{}, Edited: map[int64]int64{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /2/tweets", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		status, body := s.answer(w.Header(), r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		_ = encoder.Encode(body)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

type problem struct {
	Title     string `json:"title"`
	Type      string `json:"type"`
	ID        string `json:"resource_id,omitempty"`
	Parameter string `json:"parameter,omitempty"`
	Resource  string `json:"resource_type,omitempty"`
}

func problemOf(title, kind, id, parameter string) problem {
	p := problem{Title: title, Type: "https://api.x.com/2/problems/" + kind, ID: id, Parameter: parameter}
	if id != "" {
		p.Resource = "tweet"
	}
	return p
}

type post struct {
	ID       string   `json:"id"`
	Text     string   `json:"text"`
	Versions []string `json:"edit_history_tweet_ids,omitempty"`
	Posts    []string `json:"edit_history_post_ids,omitempty"`
	Author   string   `json:"author_id,omitempty"`
	Language string   `json:"lang,omitempty"`
	Geo      struct {
		PlaceID string `json:"place_id"`
	} `json:"geo,omitzero"`
}

type place struct {
	ID      string `json:"id"`
	Country string `json:"country_code,omitempty"`
}

type response struct {
	Data     []post `json:"data,omitempty"`
	Includes struct {
		Places []place `json:"places"`
	} `json:"includes,omitzero"`
	Errors []problem `json:"errors,omitempty"`
}

var idList = regexp.MustCompile(`^\d{1,19}(,\d{1,19})*$`)

func (s *Server) answer(header http.Header, r *http.Request) (int, any) {
	s.Calls++
	if r.Header.Get("Authorization") != "Bearer "+Token {
		return http.StatusUnauthorized, problem{Title: "Unauthorized", Type: "about:blank"}
	}
	if s.Rate > 0 {
		now := time.Now()
		if now.Unix() != s.window {
			s.window, s.used = now.Unix(), 0
		}
		s.used++
		header.Set("Date", now.UTC().Format(http.TimeFormat))
		header.Set("X-Rate-Limit-Limit", strconv.Itoa(s.Rate))
		header.Set("X-Rate-Limit-Remaining", strconv.Itoa(max(s.Rate-s.used, 0)))
		header.Set("X-Rate-Limit-Reset", strconv.FormatInt(s.window+1, 10))
	}
	switch {
	case s.used > s.Rate:
		s.Throttled++
		return http.StatusTooManyRequests, problemOf("Too Many Requests", "rate-limit-exceeded", "", "")
	case s.Outages > 0:
		s.Outages--
		return http.StatusServiceUnavailable, problem{Title: "Service Unavailable", Type: "about:blank"}
	case s.Quota > 0 && s.Billed >= s.Quota:
		return http.StatusTooManyRequests, problemOf("UsageCapExceeded", "usage-capped", "", "")
	case !idList.MatchString(r.FormValue("ids")) || strings.Count(r.FormValue("ids"), ",") >= 100,
		s.PostNames && r.FormValue("tweet.fields") != "", !s.PostNames && r.FormValue("post.fields") != "":
		return http.StatusBadRequest, problemOf("Invalid Request", "invalid-request", "", "")
	}
	return http.StatusOK, s.lookUp(r)
}

// lookUp gives only the fields that were asked for.
func (s *Server) lookUp(r *http.Request) (reply response) {
	asked := func(parameter, field string) bool {
		return slices.Contains(strings.Split(r.FormValue(parameter), ","), field)
	}
	ifAsked := func(parameter, field, value string) string {
		if !asked(parameter, field) {
			return ""
		}
		return value
	}
	for text := range strings.SplitSeq(r.FormValue("ids"), ",") {
		id, _ := strconv.ParseInt(text, 10, 64)
		t, exists := s.Tweets[id]
		if !exists {
			reply.Errors = append(reply.Errors, problemOf("Not Found Error", "resource-not-found", text, "ids"))
			continue
		}
		if s.Protected[id] {
			reply.Errors = append(reply.Errors, problemOf("Authorization Error", "not-authorized-for-resource", text, "ids"))
			continue
		}
		if s.Unavailable[id] {
			reply.Errors = append(reply.Errors, problemOf("Forbidden", "resource-unavailable", text, ""))
			continue
		}
		p := post{ID: text, Text: t.Text, Versions: []string{text}}
		p.Author = ifAsked("tweet.fields", "author_id", strconv.FormatInt(t.User, 10))
		p.Language = ifAsked("tweet.fields", "lang", t.Language)
		if newest, edited := s.Edited[id]; edited {
			p.ID = strconv.FormatInt(newest, 10)
			p.Versions = append(p.Versions, p.ID)
		}
		if s.PostNames {
			p.Language = ifAsked("post.fields", "lang", t.Language)
			p.Posts, p.Versions = p.Versions, nil
		}
		if t.Placed && asked("expansions", "geo.place_id") {
			p.Geo.PlaceID = "place-of-" + t.Country
			if where := (place{p.Geo.PlaceID, ifAsked("place.fields", "country_code", t.Country)}); !slices.Contains(reply.Includes.Places, where) {
				reply.Includes.Places = append(reply.Includes.Places, where)
			}
		}
		reply.Data = append(reply.Data, p)
		s.Billed++
	}
	return reply
}
