package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ingeotec/acervo/internal/testbed"
)

const reviewedGrid = `{name: lab, regions: [MX], kinds: [{name: vectors, format: fasttext-vec, path: "{region}.vec"}]}`

// newLab starts a daemon with a public mirror and a page in git. Its store is on S3, which refuses a signed link that comes with a token.
func newLab(t *testing.T) *user {
	t.Parallel()
	u := &user{T: t, dir: t.TempDir(), collection: "lab"}
	u.write("web/.keep", nil)
	u.write("site/docs/README.md", []byte("<!-- acervo:resources --><!-- /acervo:resources -->\n"))
	site := filepath.Join(u.dir, "site")
	for _, command := range [][]string{{"init", "-qb", "main"}, {"add", "."}, {"commit", "-qm", "Start"}} {
		testbed.Git(t, site, command...)
	}
	bucket := testbed.NewS3(t, testbed.MinIO)
	u.daemon = testbed.NewDaemon(t, fmt.Sprintf(`
store: {type: s3, bucket: %s, endpoint: %q}
mirrors: [{name: web, type: folder, path: %q, public: true, public_url: "http://127.0.0.1:1"}]
docs: [{collection: lab, repo: %q}]
`, testbed.Bucket, bucket.URL, filepath.Join(u.dir, "web"), site), append(bucket.Env, testbed.GitEnv...)...)
	u.proxy = testbed.NewProxy(t, u.daemon.URL)
	u.write("lab.yaml", []byte(reviewedGrid))
	u.run("collection", "add", "lab.yaml")
	return u
}

func (u *user) newToken(name, scope string) string {
	secret, err := u.command("token", "create", name, "--scope", scope).Output()
	u.must(err)
	return strings.TrimSpace(string(secret))
}

// runWith runs a command with a token other than the owner's.
func (u *user) runWith(token string, args ...string) (string, error) {
	cmd := u.command(args...)
	cmd.Env = append(cmd.Env, "ACERVO_TOKEN="+token)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// awaitGitPage returns the whole history of the page in git, once that names a release.
func (u *user) awaitGitPage(name string) string {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if history := testbed.Git(u, filepath.Join(u.dir, "site"), "log", "-p", "main"); strings.Contains(history, "/"+name+"/") {
			return history
		}
	}
	u.Fatalf("the page in git never named %s", name)
	return ""
}

func TestReview(t *testing.T) {
	testbed.Tool(t, "chromium")
	const retrained = "3 2\nsol 1 0\nluna 0 1\nnube 0.5 0.5\n"
	u := newLab(t)
	u.write("v1/MX.vec", []byte("2 2\nsol 1 0\nluna 0 1\n"))
	u.write("next/MX.vec", []byte(retrained))
	u.write("notes.txt", []byte("It now knows the word nube.\n"))
	u.run("publish", "v1", "--release", "v1", "--wait")
	job, reviewer := u.newToken("ci", "propose"), u.newToken("ana", "read")

	if output, err := u.runWith(job, "publish", "next", "--release", "autumn", "--candidate", "--notes", "notes.txt"); err != nil {
		t.Fatalf("proposing: %v\n%s", err, output)
	}

	// The reviewer follows a link, signs in, and is brought back to it.
	v := u.inChromium()
	v.do(chromedp.EmulateViewport(390, 800))
	v.open("/releases/lab/autumn")
	v.sees("lab has no release named")
	v.load(chromedp.Click(chromedp.CSS(`main a[href^="/sign-in"]`)))
	v.load(chromedp.SendKeys(chromedp.CSS(`[name=token]`), "acv_mistyped"+kb.Enter))
	v.sees("That token does not work")
	v.fitsAPhone()
	v.load(chromedp.SendKeys(chromedp.CSS(`[name=token]`), reviewer+kb.Enter))
	v.sees("autumn is a candidate", "It now knows the word nube.", "Signed in as ana")
	v.fitsAPhone()
	if strings.Contains(v.eval("document.documentElement.outerHTML + document.cookie"), reviewer) {
		t.Error("the page holds the token")
	}
	v.load(chromedp.Click(chromedp.CSS(`.notice a[href^="/diff/"]`)))
	v.sees("MX.vec", "autumn")

	// She loads the model with the page's own lines.
	v.open("/releases/lab/autumn/files/MX.vec")
	v.pasteWith(reviewer, "curl", "by-curl")
	if output := v.paste("gensim", "python", "by-curl", `print("nube" in vectors)`); output != "True\n" {
		t.Errorf("gensim says %q", output)
	}
	v.pasteWith(reviewer, "hf", "by-hf")
	u.holds("by-hf/lab-autumn/MX.vec", []byte(retrained))
	v.open("/releases/lab/autumn")
	v.pasteWith(reviewer, "acervo", "by-pull")
	u.holds("by-pull/lab-autumn/MX.vec", []byte(retrained))

	// Meanwhile the mirror and the page in git are written again, and know nothing.
	u.run("publish", "v1", "--release", "v1.1", "--wait")
	if strings.Contains(u.awaitGitPage("v1.1"), "autumn") {
		t.Error("the page in git names the candidate")
	}
	u.fails("is not public", "docs", "autumn", "--repo", "site")
	u.must(filepath.WalkDir(filepath.Join(u.dir, "web"), func(name string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(name); strings.Contains(name, "autumn") || bytes.Contains(data, []byte("autumn")) || bytes.Contains(data, []byte("nube")) {
			t.Errorf("the mirror's %s tells of the candidate", name)
		}
		return err
	}))
	v.load(chromedp.Click(chromedp.CSS(`form[action="/sign-out"] button`)))
	v.open("/releases/lab/autumn")
	v.sees("lab has no release named")

	if _, err := u.runWith(job, "approve", "autumn"); !isExit(err, 2) {
		t.Errorf("the job's approval gave %v", err)
	}
	u.run("approve", "autumn", "--wait")
	u.holds("web/lab/autumn/MX.vec", []byte(retrained))
	u.awaitGitPage("autumn")
	v.open("/")
	v.sees("autumn", "latest", "It now knows the word nube.")
}

func isExit(err error, status int) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == status
}

// pasteWith runs the page's lines for a tool in a shell that has a token.
func (v *visitor) pasteWith(token, tool, dir string) {
	v.Helper()
	v.linesPass("bash", dir, "export ACERVO_TOKEN="+token+"\n"+v.linesFor(tool))
}
