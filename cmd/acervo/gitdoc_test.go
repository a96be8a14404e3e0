package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ingeotec/acervo/internal/render/gitdoc"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/demo"
)

func init() {
	// legacy starts a file server, $LEGACY, that has the made-up release's files
	// by name under any folder, and lacks GQ's sample.
	commands["legacy"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		epoch, files := regexp.MustCompile(`epoch-\d+`), map[string][]byte{}
		key := func(name string) string { return epoch.ReplaceAllString(path.Base(name), "") }
		for name, data := range demo.Files(1) {
			files[key(name)] = data
		}
		delete(files, "sample-id-GQ.tsv.gz")
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if data, ok := files[key(r.URL.Path)]; ok {
				http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
			} else {
				http.NotFound(w, r)
			}
		}))
		ts.Defer(server.Close)
		ts.Setenv("LEGACY", server.URL)
	}

	// checkout DIR commits a folder's files, and pushes them to a new DIR.git.
	// Variables in its page are expanded.
	commands["checkout"] = func(ts *testscript.TestScript, _ bool, args []string) {
		for _, setting := range testbed.GitEnv {
			name, value, _ := strings.Cut(setting, "=")
			ts.Setenv(name, value)
		}
		dir := ts.MkAbs(args[0])
		name := filepath.Join(dir, "docs", "README.md")
		ts.Check(os.WriteFile(name, []byte(strings.ReplaceAll(ts.ReadFile(name), "$LEGACY", ts.Getenv("LEGACY"))), 0o644))
		for _, command := range [][]string{
			{"init", "-qb", "main"}, {"init", "-qb", "main", "--bare", dir + ".git"}, {"remote", "add", "origin", dir + ".git"},
			{"add", "."}, {"commit", "-qm", "Start"}, {"push", "-qu", "origin", "main"},
		} {
			testbed.Git(testOf(ts), dir, command...)
		}
	}

	// pushed PATTERN waits until the page in site.git matches and status has no page pending, and prints the page.
	commands["pushed"] = func(ts *testscript.TestScript, _ bool, args []string) {
		pattern := regexp.MustCompile(args[0])
		for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
			if text := testbed.Git(testOf(ts), ts.MkAbs("site.git"), "show", "main:docs/README.md"); pattern.MatchString(text) {
				if ts.Check(ts.Exec("acervo", "status")); !strings.Contains(ts.ReadFile("stdout"), ".git: pending") {
					ts.Check(ts.Exec("git", "-C", "site.git", "show", "main:docs/README.md"))
					return
				}
			}
		}
		ts.Fatalf("the page never matched %s", pattern)
	}

	// links PAGE N fetches a page's links to the daemon's files, which must be so many.
	commands["links"] = func(ts *testscript.TestScript, _ bool, args []string) {
		contents, err := gitdoc.Read([]byte(ts.ReadFile(args[0])))
		ts.Check(err)
		working := 0
		for _, link := range contents.Links {
			if strings.HasPrefix(link, ts.Getenv("ACERVO_URL")+"/files/") {
				reply, err := http.Get(link)
				ts.Check(err)
				if n, _ := io.Copy(io.Discard, reply.Body); reply.Body.Close() == nil && n > 0 && reply.StatusCode == http.StatusOK {
					working++
				}
			}
		}
		if strconv.Itoa(working) != args[1] {
			ts.Fatalf("%d links work, want %s", working, args[1])
		}
	}

	// prose BEFORE AFTER compares two pages without their tables, their blocks and the one link that moves.
	commands["prose"] = func(ts *testscript.TestScript, _ bool, args []string) {
		tables := regexp.MustCompile(`(?m)(^.*\|.*\|.*\n)+`)
		blocks := regexp.MustCompile(`(?s)<!-- acervo:\w+ -->.*?<!-- /acervo:\w+ -->\n`)
		moved := regexp.MustCompile(`href="[^"]*/vocab_file_All.txt"`)
		before := tables.ReplaceAllString(ts.ReadFile(args[0]), "TABLE")
		after := blocks.ReplaceAllString(ts.ReadFile(args[1]), "TABLE")
		if moved.ReplaceAllString(before, "LINK") != moved.ReplaceAllString(after, "LINK") {
			ts.Fatalf("more than the tables changed")
		}
	}
}
