package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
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
	testbed.Tool(t, "chromium")
	u := newUser(t)
	u.collection = "regional-spanish"
	u.must(demo.Write(filepath.Join(u.dir, "v1"), 1))
	u.run("publish", "v1", "--release", "v1")
	return u.inChromium()
}

func (u *user) inChromium() *visitor {
	t, chromium := u.T, testbed.Tool(u, "chromium")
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

// waitsFor waits until a text is shown. It outlasts a step in the history, which may fire no load event.
func (v *visitor) waitsFor(text string) {
	v.Helper()
	for {
		shown, _ := chromedp.Run(v.browser, chromedp.Evaluate[string]("document.body.innerText"))
		if strings.Contains(shown, text) {
			return
		}
		v.must(v.browser.Err())
		time.Sleep(50 * time.Millisecond)
	}
}

func (v *visitor) linesFor(tool string) string {
	return v.eval(fmt.Sprintf(`[...document.querySelectorAll(".snippet")].find(s => s.querySelector("figcaption").firstChild.data == %q).querySelector("code").textContent`, tool))
}

// paste runs the page's lines for a tool, as they stand, in a folder.
func (v *visitor) paste(tool, program, dir, more string) string {
	v.Helper()
	lines := v.linesFor(tool)
	output, err := v.interpret(program, dir, lines+"\n"+more)
	if err != nil {
		v.Fatalf("%s: %v\n%s", lines, err, output)
	}
	return output
}

// download clicks a link, and returns the file that the browser saves.
func (v *visitor) download(link string) (name, data string) {
	v.Helper()
	dir := v.TempDir()
	_, err := chromedp.Call(v.browser, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir, EventsEnabled: new(true),
	})
	v.must(err)
	completed := func(e browser.EventDownloadProgress) bool { return e.State == browser.DownloadProgressStateCompleted }
	_, err = chromedp.Run(v.browser, chromedp.WaitEvent(browser.DownloadProgress, completed, chromedp.Click(chromedp.CSS(link))))
	v.must(err)
	saved, err := os.ReadDir(dir)
	v.must(err)
	content, err := os.ReadFile(filepath.Join(dir, saved[0].Name()))
	v.must(err)
	return saved[0].Name(), string(content)
}

func TestSite(t *testing.T) {
	v := newVisitor(t)
	v.reachesVectorsByPastedLines()
	v.picksFiles()
	v.copiesOnlyWhatIsTicked()
	v.seesYanksWithdrawalsAndDifferences()
	v.readsOnAPhoneInSpanishInTheDark()
	v.keepsTheGridsHeadingsInView()
	v.findsNoDeadLink()
	v.readsFactsWithLongNames()
}

func (v *visitor) readsFactsWithLongNames() {
	v.do(chromedp.EmulateViewport(1280, 900))
	v.open("/releases/regional-spanish/v1/files/fasttext/MX.bin?lang=es")
	if width := v.eval(`(width => width < 100 ? width : "")(document.querySelector("aside dd").offsetWidth)`); width != "" {
		v.Errorf("the facts' names leave their values %s px", width)
	}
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
	v.seesNoLines()
	v.load(chromedp.Click(chromedp.CSS(".picker button")))
	v.sees("Files: 4 ", "--region AR,MX --dim 8")
	v.disableScripts(false)
}

func (v *visitor) seesNoLines() {
	v.Helper()
	if shown := v.eval("document.body.innerText"); strings.Contains(shown, "acervo pull") {
		v.Error("the lines for other ticks can still be copied")
	}
}

func (v *visitor) copiesOnlyWhatIsTicked() {
	const ticked = `[...document.querySelectorAll(":checked")].map(box => box.value)`
	v.load(chromedp.Navigate(v.proxy.URL))
	v.sees("Pooled regions", "Dimensions", "FT is fastText")
	v.proxy.Inject(testbed.Stall, 1, func(r *http.Request) bool { return r.URL.Query().Has("region") })
	v.do(chromedp.Click(chromedp.CSS(`input[value="MX"]`)))
	v.seesNoLines()

	v.load(chromedp.Click(chromedp.CSS(`a[hreflang="es"]`)))
	v.sees("--region MX ")
	v.load(chromedp.Click(chromedp.CSS(`a[hreflang="en"]`)))
	v.do(chromedp.Click(chromedp.CSS(`input[value="AR"]`)))
	v.open("/keys")
	v.eval("history.back()")
	v.waitsFor("--region AR,MX ")
	if got := v.eval(ticked); got != "AR,MX" {
		v.Errorf("after Back, the ticks are %s", got)
	}

	v.eval(`Object.defineProperty(navigator, "clipboard", {value: undefined})`) // as over plain HTTP
	v.eval(`document.querySelector("#selection button").click()`)
	v.waitsFor("copy it yourself")
	if got := v.eval("getSelection()"); !strings.Contains(got, "--region AR,MX ") {
		v.Errorf("with no clipboard, Copy selects %q", got)
	}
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
	v.sees("Recursos regionalizados", "Muestra de tuits", "Archivos")
	const regions = `[...document.querySelectorAll(".grid tbody code")].map(code => code.textContent)`
	if got := v.eval(regions); !strings.Contains(got, "EC,SV,ES,US,FR") || !strings.HasSuffix(got, "VE,ALL") {
		v.Errorf("the regions are not in the order of their Spanish names: %s", got)
	}
	if got := v.eval(`[...document.querySelectorAll("#corpus thead th")].filter(th => th.textContent == "Documentos").length`); got != "1" {
		v.Errorf("%s columns are headed Documentos", got)
	}
	const v1 = "/releases/regional-spanish/v1"
	for _, path := range []string{
		"/", "/keys", "/releases/regional-spanish", "/diff/regional-spanish?from=v1&to=v2", v1 + "/files/nothing",
		v1 + "/files/fasttext/MX.bin", v1 + "/files/voc/MX.tsv.gz", v1 + "/files/sample/sample-id-MX.tsv.gz",
	} {
		v.open(path)
		if got := v.eval(`[document.documentElement.lang, getComputedStyle(document.body).backgroundColor]`); got != "es,rgb(23, 21, 20)" {
			v.Errorf("%s: language and background are %s", path, got)
		}
		v.fitsAPhone()
	}
}

// fitsAPhone wants no sideways scrolling, no target under 44 px but links in
// sentences and cards, and no letters under 12 px.
func (v *visitor) fitsAPhone() {
	v.Helper()
	faults := v.eval(`(() => {
		const faults = document.documentElement.scrollWidth > document.documentElement.clientWidth ? ["too wide"] : [];
		if (document.querySelector(".releases")?.offsetWidth > innerWidth - 32) faults.push("the list of releases is too wide");
		const shown = selector => [...document.querySelectorAll(selector)].filter(e => e.checkVisibility());
		for (const target of shown("a:not(.skip), button, summary, select, .picker label")) {
			const inSentence = getComputedStyle(target).display == "inline" && target.closest("p, h1, .prose");
			const {width, height} = target.getBoundingClientRect();
			if (!inSentence && Math.min(width, height) < 44) faults.push("small target: " + target.textContent);
		}
		for (const element of shown("body *")) {
			if (parseFloat(getComputedStyle(element).fontSize) < 12) faults.push("small letters: " + element.textContent);
		}
		return faults.slice(0, 10);
	})()`)
	if faults != "" {
		v.Errorf("%s: %s", v.eval("location"), faults)
	}
}

func (v *visitor) keepsTheGridsHeadingsInView() {
	v.open("/")
	heading := v.eval(`(() => {
		const link = document.querySelector('.grid a[href$="/MX-16d.vec"]');
		link.closest(".scroll").scrollIntoView();
		link.scrollIntoView({block: "nearest", inline: "nearest"});
		const seen = element => {
			const box = element.getBoundingClientRect();
			return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)) && element.textContent;
		};
		return [seen(link.closest("table").rows[0].cells[link.parentNode.cellIndex]), seen(link.closest("tr").cells[0])];
	})()`)
	if heading != "FT 16d,MX México" {
		v.Errorf("the headings in view of a file of Mexico are %s", heading)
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
