package main

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/ingeotec/acervo/internal/testbed"
)

func TestLatestMovesOnlyFromTheReleaseThatWasSeen(t *testing.T) {
	for _, step := range []string{"/drafts", "/publish"} {
		t.Run(step, func(t *testing.T) {
			u := newUser(t)
			u.write("first/A.dat", []byte("a"))
			u.write("first/B.dat", []byte("b"))
			u.write("mine/A.dat", []byte("my a"))
			u.write("theirs/B.dat", []byte("their b"))
			u.run("publish", "first", "--release", "v1")

			u.proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				u.run("publish", "theirs", "--release", "v2", "--from", "latest")
				server.ServeHTTP(w, r)
			}, 1, func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, step) })
			u.fails("latest moved from v1 to v2", "publish", "mine", "--release", "v3", "--from", "latest")

			u.run("publish", "mine", "--release", "v3", "--from", "latest")
			u.run("pull", "latest", "--to", "copy")
			u.holds("copy/A.dat", []byte("my a"))
			u.holds("copy/B.dat", []byte("their b"))
		})
	}
}

func TestPublishWaitsOutAnOutageAtEachStep(t *testing.T) {
	u := newUser(t)
	u.write("first/A.dat", []byte("a"))
	u.write("second/B.dat", []byte("b"))
	u.run("publish", "first", "--release", "v1")

	// The first request of each kind is answered as by a daemon without its database.
	var met sync.Map
	u.proxy.Inject(testbed.Status(http.StatusServiceUnavailable), 1000, func(r *http.Request) bool {
		step := r.URL.Path
		if _, ofDraft, ok := strings.Cut(step, "/drafts/"); ok {
			_, step, _ = strings.Cut(ofDraft, "/")
		}
		_, again := met.LoadOrStore(step, true)
		return !again
	})
	u.run("publish", "second", "--release", "v2", "--from", "v1")
	if unused := u.proxy.Heal(); unused > 1000-8 {
		t.Errorf("only %d requests met the outage", 1000-unused)
	}
}
