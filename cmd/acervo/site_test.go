package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/demo"
)

const hostile = `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`

// A visitor drives Chromium through the site of a daemon with the made-up release.
type visitor struct {
	*user
	browser context.Context
}

func newVisitor(t *testing.T) *visitor {
	chromium := testbed.Tool(t, "chromium")
	u := newUser(t)
	u.collection = "regional-spanish"
	u.must(demo.Write(filepath.Join(u.dir, "v1"), 1))
	u.run("publish", "v1", "--release", "v1")

	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(chromium), chromedp.WSURLReadTimeout(2*time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.DisableGPU,
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WindowSize(1280, 900))
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return &visitor{u, ctx}
}

type step = chromedp.Action[chromedp.Void]

func (v *visitor) disableScripts(disabled bool) {
	_, err := chromedp.Call(v.browser, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: disabled})
	v.must(err)
}

func (v *visitor) do(actions ...step) {
	v.Helper()
	v.must(chromedp.Do(v.browser, actions...))
}

// load does something that leads to another page, and waits for that.
func (v *visitor) load(actions ...step) {
	v.Helper()
	_, err := chromedp.RunResponse(v.browser, actions...)
	v.must(err)
}

func (v *visitor) open(path string) { v.load(chromedp.Navigate(v.daemon.URL + path)) }

func (v *visitor) eval(expression string) string {
	v.Helper()
	result, err := chromedp.Run(v.browser, chromedp.Evaluate[string]("String("+expression+")"))
	v.must(err)
	return result
}

func (v *visitor) sees(texts ...string) {
	v.Helper()
	shown := v.eval("document.body.innerText")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			v.Errorf("%s does not show %q", v.eval("location"), text)
		}
	}
}

// paste runs the page's lines for a tool, as they stand, in a folder.
func (v *visitor) paste(tool, program, dir, more string) string {
	v.Helper()
	lines := v.eval(fmt.Sprintf(`[...document.querySelectorAll(".snippet")].find(s => s.querySelector("figcaption").firstChild.data == %q).querySelector("code").textContent`, tool))
	binary, _ := testbed.Binary()
	cmd := exec.Command(testbed.Tool(v, program), "-c", lines+"\n"+more)
	cmd.Dir = filepath.Join(v.dir, dir)
	v.must(os.MkdirAll(cmd.Dir, 0o755))
	path := []string{filepath.Dir(binary), os.Getenv("PATH"), filepath.Dir(testbed.Tool(v, "hf"))}
	cmd.Env = append(slices.Clone(testbed.Offline), "HOME="+v.dir, "PATH="+strings.Join(path, ":"))
	output, err := cmd.CombinedOutput()
	if err != nil {
		v.Fatalf("%s: %v\n%s", lines, err, output)
	}
	return string(output)
}

func TestSite(t *testing.T) {
	v := newVisitor(t)
	v.reachesVectorsByPastedLines()
	v.picksFiles()
	v.seesYanksWithdrawalsAndDifferences()
	v.readsOnAPhoneInSpanishInTheDark()
	v.findsNoDeadLink()
}

func (v *visitor) reachesVectorsByPastedLines() {
	v.open("/")
	v.do(chromedp.KeyEvent(kb.Tab))
	if focused := v.eval("document.activeElement.textContent"); focused != "Skip to content" {
		v.Errorf("the first Tab reaches %q", focused)
	}
	v.load(chromedp.Focus(chromedp.CSS(`a[href$="/fasttext/MX-32d.vec"]`)), chromedp.KeyEvent(kb.Enter))
	v.sees("fasttext/MX-32d.vec", "Mexico", "Model card")
	v.paste("curl", "bash", "vectors", "")
	if output := v.paste("gensim", "python", "vectors", `print(vectors.vector_size, "camion" in vectors)`); output != "32 True\n" {
		v.Errorf("gensim says %q", output)
	}

	v.open("/")
	v.load(chromedp.Click(chromedp.CSS(`a[href="/keys?collection=regional-spanish&release=v1"]`)))
	if output := v.paste("minisign, sha256sum", "bash", "vectors/regional-spanish-v1", ""); !strings.Contains(output, "fasttext/MX-32d.vec: OK") {
		v.Errorf("verifying by hand says %q", output)
	}
	v.write("older/SHA256SUMS.minisig", []byte("of another release\n"))
	if output := v.paste("minisign, sha256sum", "bash", "older", "cat SHA256SUMS.minisig"); !strings.HasSuffix(output, "of another release\n") {
		v.Errorf("verifying by hand replaced the copy's own signature: %q", output)
	}
}

func (v *visitor) picksFiles() {
	tick := chromedp.Steps(
		chromedp.Click(chromedp.CSS(`input[value="MX"]`)), chromedp.Click(chromedp.CSS(`input[value="AR"]`)),
		chromedp.Click(chromedp.CSS(`input[value="8"]`)),
	)
	v.open("/")
	v.do(tick, chromedp.WaitVisible(`//p[@class="total"][starts-with(., "Files: 4 ")]`))
	for _, tool := range []string{"acervo", "hf", "curl"} {
		listing := v.paste(tool, "bash", tool, "echo; cd regional-spanish-v1/fasttext && echo *")
		if !strings.HasSuffix(listing, "\nAR-8d.bin AR-8d.vec MX-8d.bin MX-8d.vec\n") {
			v.Errorf("%s fetched %s", tool, listing)
		}
	}

	// The whole release has a README.md, which must not replace the reader's.
	v.write("project/README.md", []byte("mine\n"))
	v.open("/")
	if output := v.paste("curl", "bash", "project", "cat README.md"); !strings.HasSuffix(output, ": OK\nmine\n") {
		v.Errorf("fetching everything ends with %q", output[max(len(output)-200, 0):])
	}

	v.disableScripts(true)
	v.open("/")
	v.do(tick)
	v.load(chromedp.Click(chromedp.CSS(".picker button")))
	v.sees("Files: 4 ", "--region AR,MX --dim 8")
	v.disableScripts(false)
}

func (v *visitor) seesYanksWithdrawalsAndDifferences() {
	v.write("v2/MX-8d.card.md", []byte("---\nlicense: mit\nlanguage: es\n---\n# Mine\n\n**bold** "+hostile+" [link](javascript:alert(1)) ![](https://pictures.invalid/a.png)\n"))
	v.run("publish", "v2", "--release", "v2", "--from", "v1", "--drop", "sample/sample-id-GQ.tsv.gz")
	v.run("yank", "v2", "--reason", hostile)
	v.run("withdraw", "v1", "voc/CU.tsv.gz", "--reason", hostile, "--yes")

	for path, texts := range map[string][]string{
		"/releases/regional-spanish":                                     {"yanked", hostile, "latest"},
		"/releases/regional-spanish/v2":                                  {"v2 was yanked", hostile, "missing", "withdrawn"},
		"/releases/regional-spanish/v1/files/voc/CU.tsv.gz":              {"This file was withdrawn", hostile},
		"/releases/regional-spanish/v1/files/voc/MX.tsv.gz":              {"Most frequent words"},
		"/releases/regional-spanish/v1/files/sample/sample-id-MX.tsv.gz": {"Tweets by month"},
		"/releases/regional-spanish/v2/files/fasttext/MX-8d.vec":         {"Mine", "bold"},
		"/diff/regional-spanish?from=v1&to=v2":                           {"Added: 1. Changed: 0. Removed: 1.", "sample/sample-id-GQ.tsv.gz"},
		"/releases/regional-spanish/v3":                                  {"Not found"},
	} {
		v.open(path)
		v.sees(texts...)
		if active := v.eval(`document.querySelectorAll("main :is(script, img, [onerror], [href^=javascript])").length`); active != "0" {
			v.Errorf("%s: what people typed made %s elements", path, active)
		}
	}
}

func (v *visitor) readsOnAPhoneInSpanishInTheDark() {
	v.do(chromedp.EmulateViewport(360, 740))
	_, err := chromedp.Call(v.browser, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
	})
	v.must(err)
	v.open("/")
	v.load(chromedp.Click(chromedp.CSS(`a[hreflang="es"]`)))
	v.sees("México", "Archivos")
	for _, path := range []string{"/", "/keys", "/releases/regional-spanish", "/releases/regional-spanish/v1/files/fasttext/MX.bin"} {
		v.open(path)
		got := v.eval(`[document.documentElement.lang, document.documentElement.scrollWidth <= 360, getComputedStyle(document.body).backgroundColor]`)
		if got != "es,true,rgb(23, 21, 20)" {
			v.Errorf("%s: language, fit and background are %s", path, got)
		}
	}
}

// findsNoDeadLink follows the site's own links, and one link of each sort into the files.
func (v *visitor) findsNoDeadLink() {
	link := regexp.MustCompile(`(?:href|src)="([^"#]+)`)
	queue, seen := []string{"/"}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		response, err := http.Get(v.daemon.URL + queue[0])
		v.must(err)
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode >= 400 {
			v.Errorf("%s: %s", queue[0], response.Status)
		}
		if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			continue
		}
		if !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
			v.Errorf("%s has no strict policy", queue[0])
		}
		for _, match := range link.FindAllStringSubmatch(string(body), -1) {
			path := strings.ReplaceAll(strings.TrimPrefix(match[1], v.daemon.URL), "&amp;", "&")
			_, file, isFile := strings.Cut(path, "/files/")
			if path[0] == '/' && !seen[path] && !strings.Contains(path, "/compare") && (!isFile || strings.Contains(file, "MX") || !strings.Contains(file, "/")) {
				seen[path], queue = true, append(queue, path)
			}
		}
	}
}
