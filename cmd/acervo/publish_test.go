package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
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

func TestALargeManifestCanBeReadAndRestored(t *testing.T) {
	u := newUser(t)
	u.collection = "cards"
	u.write("cards.yaml", []byte(`{name: cards, regions: [A, B, C, D, E, F, G, H], kinds: [{name: card, format: card, path: "{region}.md"}]}`))
	u.run("collection", "add", "cards.yaml")
	// JSON spells each "<" in six bytes, so a few cards make a large manifest.
	long := strings.Repeat("<", 480)
	for _, region := range "ABCDEFGH" {
		card := fmt.Appendf(nil, "---\nmodel-index:\n- name: %c\n  results:\n", region)
		for i := range 500 {
			card = fmt.Appendf(card, "  - {task: {type: t%[2]s}, dataset: {type: d%[2]s, name: n%[2]s}, metrics: [{type: m%[1]d%[2]s, value: 1}]}\n", i, long)
		}
		u.write(fmt.Sprintf("out/%c.md", region), append(card, "---\nA model.\n"...))
	}
	u.run("publish", "out", "--release", "v1")
	u.run("pull", "v1", "--to", "copy")
	manifest, err := os.Stat(filepath.Join(u.dir, "copy/manifest.json"))
	u.must(err)
	if manifest.Size() <= 32<<20 {
		t.Fatalf("the manifest has only %d bytes", manifest.Size())
	}

	first := u.daemon
	u.daemon = testbed.NewDaemon(t, "")
	u.proxy = testbed.NewProxy(t, u.daemon.URL)
	u.run("restore", "--from", first.URL+"/files")
	if said := u.run("publish", "out", "--release", "v1"); !strings.Contains(said, "nothing changed") {
		t.Errorf("after the restore: %s", said)
	}
}

func TestAWithdrawalThatWouldOverflowTheIndexIsRefused(t *testing.T) {
	u := newUser(t)
	u.collection = "many"
	u.write("many.yaml", []byte(`{name: many, regions: [A], kinds: [{name: data, format: bytes, path: "{region}/"}]}`))
	u.run("collection", "add", "many.yaml")
	// JSON spells each "<" in six bytes, so this reason takes 12,000 for each file.
	reason := strings.Repeat("<", 2000)
	for i := range 60<<20/12_000 + 1 {
		u.write(fmt.Sprintf("out/A/%d.dat", i), fmt.Append(nil, "file ", i))
	}
	u.run("publish", "out", "--release", "v1")

	u.fails("would be over 60 MiB; give a shorter reason", "withdraw", "v1", "A", "--reason", reason, "--yes")
	if strings.Contains(u.run("ls", "v1"), "withdrawn") {
		t.Error("some files were withdrawn all the same")
	}
}
