package main

import (
	"html"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/testbed"
)

var shells = []string{"sh", "bash"}

// lines returns the page's lines to paste for a tool.
func (r reply) lines(tool string) string {
	r.Helper()
	match := regexp.MustCompile(`(?s)<figcaption>` + tool + `</figcaption><pre[^>]*><code class="language-sh">(.*?)</code>`).FindStringSubmatch(r.html)
	if match == nil {
		r.Fatalf("%s has no lines for %s", r.url, tool)
	}
	return html.UnescapeString(match[1])
}

// interpret gives lines to a shell or to Python, in one of the user's folders.
func (u *user) interpret(program, dir, lines string) (string, error) {
	binary, _ := testbed.Binary()
	cmd := exec.Command(testbed.Tool(u, program), "-c", lines)
	cmd.Dir = filepath.Join(u.dir, dir)
	u.must(os.MkdirAll(cmd.Dir, 0o755))
	path := []string{filepath.Dir(binary), os.Getenv("PATH"), filepath.Dir(testbed.Tool(u, "hf"))}
	cmd.Env = append(slices.Clone(testbed.Offline), "HOME="+u.dir, "PATH="+strings.Join(path, ":"))
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (u *user) linesPass(shell, dir, lines string) {
	u.Helper()
	if output, err := u.interpret(shell, dir, lines); err != nil {
		u.Fatalf("%s, in %s: %v\n%s\n%s", shell, dir, err, lines, output)
	}
}

func (u *user) linesFail(shell, dir, lines string, naming ...string) {
	u.Helper()
	output, err := u.interpret(shell, dir, lines)
	for _, name := range naming {
		if err == nil || !strings.Contains(output, name) {
			u.Errorf("%s, in %s: %v, want a failure that names %s\n%s\n%s", shell, dir, err, name, lines, output)
		}
	}
}

// picksOfV1 are the pages that have lines, and the artifacts that each one's lines fetch.
var picksOfV1 = map[string][]string{
	"/releases/plain/v1":                         gridFiles,
	"/releases/plain/v1?region=A&region=B":       {"A.dat", "B.dat", "more data/A.bin"},
	"/releases/plain/v1/files/more%20data/A.bin": {"more data/A.bin"},
}

// eachLines visits the lines of every page, for every tool and shell, with a new folder for each.
func (u *user) eachLines(visit func(shell, dir, lines string, files []string)) {
	for path, files := range picksOfV1 {
		page := u.browse(path)
		for _, tool := range []string{"curl", "hf", "acervo"} {
			if tool == "acervo" && len(files) == 1 {
				continue // a file's page has none
			}
			for _, shell := range shells {
				dir, err := os.MkdirTemp(u.dir, tool)
				u.must(err)
				visit(shell, filepath.Base(dir), page.lines(tool), files)
			}
		}
	}
}

func TestLinesMakeAVerifiedCopyOfAnOlderRelease(t *testing.T) {
	u := newUser(t)
	u.useGrid()
	u.publishFiles("v1", "1", gridFiles)
	u.publishFiles("v2", "2", gridFiles)
	const keys = "/keys?collection=plain&release=v1"
	u.browse("/releases/plain/v1/files/A.dat").linksTo(keys)
	byHand, withAcervo := u.browse(keys).lines("minisign, sha256sum"), u.browse(keys).lines("acervo")

	u.eachLines(func(shell, dir, lines string, files []string) {
		u.linesPass(shell, dir, lines)
		dir += "/plain-v1"
		for _, file := range gridFiles {
			if slices.Contains(files, file) {
				u.holds(dir+"/"+file, []byte(file+"1"))
			} else if _, err := os.Stat(filepath.Join(u.dir, dir, file)); err == nil {
				t.Errorf("%s was fetched too, by %s", file, lines)
			}
		}
		u.linesPass(shell, dir, byHand)
		u.linesPass(shell, dir, withAcervo)

		u.write(dir+"/"+files[0], []byte("changed"))
		u.linesFail(shell, dir, byHand, files[0])
		u.must(os.Remove(filepath.Join(u.dir, dir, files[0])))
		u.linesFail(shell, dir, withAcervo, files[0]+": missing")
		if !strings.HasPrefix(lines, "acervo") { // only acervo reads its own record of what it pulled
			u.linesFail(shell, dir, byHand, files[0])
		}
	})

	// Trying the wrong release's lines first must leave nothing that spoils the right ones.
	u.write("mixed/A.dat", []byte("A.dat1"))
	u.linesFail("sh", "mixed", u.browse("/keys").lines("minisign, sha256sum"), "A.dat: FAILED")
	u.linesPass("sh", "mixed", byHand)
}

func TestLinesFailAndNameWhatDidNotArrive(t *testing.T) {
	u := newUser(t)
	u.useGrid()
	u.publishFiles("v1", "1", gridFiles)
	copiedBefore := u.browse("/releases/plain/v1").lines("curl")
	u.run("withdraw", "v1", "C.dat", "--reason", "private", "--yes")
	for _, shell := range shells {
		u.linesFail(shell, "before", copiedBefore, "C.dat: FAILED")
		u.linesPass(shell, "after", u.browse("/releases/plain/v1").lines("curl"))
	}

	throughProxy := func(lines string) string { return strings.ReplaceAll(lines, u.daemon.URL, u.proxy.URL) }
	asksFor := func(name string) func(*http.Request) bool {
		return func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/"+name) }
	}
	const always = 1000
	u.proxy.Inject(testbed.Status(http.StatusNotFound), always, asksFor("A.bin"))
	u.eachLines(func(shell, dir, lines string, _ []string) {
		u.linesFail(shell, dir, throughProxy(lines), "more data/A.bin")
	})

	u.proxy.Inject(testbed.FlipReply, always, asksFor("B.dat"))
	for _, shell := range shells {
		u.linesFail(shell, "two", throughProxy(u.browse("/releases/plain/v1").lines("curl")), "more data/A.bin: FAILED", "B.dat: FAILED")
	}
}

func TestLinksAndLinesFollowRedirectsToS3(t *testing.T) {
	t.Parallel()
	s3 := testbed.NewS3(t, testbed.MinIO)
	settings := "store: {type: s3, bucket: " + testbed.Bucket + ", endpoint: '" + s3.URL + "'}"
	u := &user{T: t, dir: t.TempDir(), collection: "plain", daemon: testbed.NewDaemon(t, settings, s3.Env...)}
	u.proxy = testbed.NewProxy(t, u.daemon.URL)
	u.useGrid()
	u.publishFiles("v1", "1", gridFiles)

	page := u.browse("/releases/plain/v1/files/more%20data/A.bin")
	links := regexp.MustCompile(`href="(http[^"]*/files/[^"]*)"`).FindAllStringSubmatch(page.html+u.browse("/").html, -1)
	if len(links) < 5 {
		t.Fatalf("the pages have only these links to files: %q", links)
	}
	for _, link := range links {
		response, err := http.Get(link[1])
		u.must(err)
		u.must(response.Body.Close())
		if response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Request.URL.String(), s3.URL) {
			t.Errorf("%s gives %s, from %s", link[1], response.Status, response.Request.URL.Host)
		}
	}
	for _, tool := range []string{"curl", "hf", "acervo"} {
		u.linesPass("sh", tool, u.browse("/").lines(tool))
		u.linesPass("sh", tool+"/plain-v1", u.browse("/keys").lines("minisign, sha256sum"))
	}

	v := u.inChromium()
	for _, file := range []string{"more data/A.bin", "notes.txt"} { // a browser would rather show the second
		v.open("/releases/plain/v1/files/" + file)
		if name, data := v.download(".button.primary"); name != filepath.Base(file) || data != file+"1" {
			t.Errorf("the browser saved %q as %s", data, name)
		}
	}
}
