package main

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const comparisons = "/releases/regional-spanish/v1/compare"

// until waits for a script's condition, through any change of page, up to the browser's deadline.
func (v *visitor) until(condition string) {
	v.Helper()
	for {
		if met, _ := chromedp.Run(v.browser, chromedp.Evaluate[bool]("Boolean("+condition+")")); met {
			return
		}
		v.must(v.browser.Err())
		time.Sleep(50 * time.Millisecond)
	}
}

// openComparison waits for what is being computed, and for the pictures.
func (v *visitor) openComparison(path string) {
	v.Helper()
	v.open(path)
	v.until(`!document.querySelector(".working") && [...document.images].every(img => img.complete)`)
	if broken := v.eval(`[...document.images].filter(img => !img.naturalWidth).map(img => img.src)`); broken != "" {
		v.Errorf("%s has broken pictures: %s", path, broken)
	}
}

func (v *visitor) locate(text string) {
	v.Helper()
	v.open(comparisons + "/locate?lang=en")
	v.eval(fmt.Sprintf(`document.querySelector("textarea").value = %q`, text))
	v.load(chromedp.Click(`form[action$="locate"] button`))
}

func (v *visitor) locatesOnlyWhatTells() {
	for _, text := range []string{"Hoy es un día bonito", "…"} {
		v.locate(text)
		v.sees("No region stands out", "fasttext/ALL.bin")
	}
	v.locate("Heute ist ein schöner Tag")
	v.sees("does not seem to be in the collection's language", "fasttext/ALL.bin")

	// Only the end of this text tells, and it is too long for an address.
	v.locate(strings.Repeat("la casa de mamá\n", 1000) + strings.Repeat("chido chamaco\n", 20))
	v.sees("Mexico fits best", "Tokens read: 4,040.")
	v.load(chromedp.Click(".top button"))
	v.sees("México", "leídos: 4")
	v.load(chromedp.Click(".top button"))
	v.sees("Mexico fits best", "Tokens read: 4,040.")
}

func (v *visitor) seesWordsAsTyped() {
	v.openComparison(comparisons + "/word?q=" + url.QueryEscape("Año"))
	v.sees("Counted as “ano”.", "Capitals are counted", "ñ is counted as n")
	if heading := v.eval(`document.querySelector("h1").textContent`); heading != "Año" {
		v.Errorf("the word is headed %q", heading)
	}
	v.open(comparisons + "/word?q=" + url.QueryEscape("🙏🏽"))
	v.load(chromedp.Click(".parts a"))
	v.sees("🙏", "Where it is used")
}

func (v *visitor) readsDistances() {
	v.openComparison(comparisons)
	if row := v.eval(`document.querySelector("#lexical tbody tr").innerText`); !strings.Contains(row, "Argentina") || !strings.Contains(row, " 0.0") {
		v.Errorf("the first region's nearest are %q", row)
	}
	v.load(chromedp.Click(`#lexical tbody a`))
	v.sees("Cosine distance from Argentina")

	v.eval(`Promise.all([...document.querySelectorAll(".picture a[download]")].map(async link => {
		const reply = await fetch(link.href);
		return (await reply.text()).includes(">regional-spanish v1<") && reply.headers.get("Content-Disposition");
	})).then(names => window.saved = new Set(names.filter(Boolean)))`)
	v.until(`"saved" in window`)
	if names := v.eval(`saved.size`); names != "8" {
		v.Errorf("of 8 pictures, %s name their release and have a file name of their own", names)
	}
}

func (v *visitor) searchesACloudAndComesBack() {
	const zoom = `document.querySelector("canvas")?.dataset.zoom`
	v.open(comparisons + "/cloud?region=MX&dim=8&lang=en")
	v.until(zoom + ` == 1`)
	v.do(chromedp.Click(`[data-zoom="2"]`), chromedp.Click(`[data-zoom="2"]`))
	v.until(zoom + ` == 4`)
	// The corpus counts "_" as a space, which only the daemon knows.
	v.do(chromedp.SendKeys(".cloud input", "Playa_"+kb.Enter))
	v.do(chromedp.Click(".cloud output a"))
	v.until(`location.pathname.endsWith("/word") && document.readyState == "complete"`)
	if shown := v.eval(`document.querySelector("h1").textContent + " " + document.querySelector("[name=dim]").value`); shown != "playa 8" {
		v.Errorf("the cloud's link leads to %q", shown)
	}

	// Reloading rules out a page that the browser merely kept whole.
	v.eval(`setTimeout(() => history.back())`)
	v.until(zoom + ` > 0`)
	v.eval(`(window.stale = true, setTimeout(() => location.reload()))`)
	v.until(`!window.stale && ` + zoom + ` > 0`)
	if shown := v.eval(zoom + ` + " " + document.querySelector("output").textContent`); shown != "4 playa →" {
		v.Errorf("back in the cloud, the zoom and the word are %q", shown)
	}
}

func (v *visitor) comparesOnAPhone() {
	v.do(chromedp.EmulateViewport(390, 844))
	defer v.do(chromedp.EmulateViewport(1280, 900))
	for _, page := range []string{"?", "?region=MX&", "/word?q=playa&", "/words?region=MX&", "/locate?q=chido+chamaco&", "/cloud?region=MX&dim=8&"} {
		v.openComparison(comparisons + page + "lang=es")
		if v.eval(`document.documentElement.scrollWidth > innerWidth`) == "true" {
			v.Errorf("%s is wider than a phone", page)
		}
		// No label in a picture is under 10 px, so none may be shrunk.
		if shrunk := v.eval(`[...document.querySelectorAll(".picture img")].filter(img => img.width < 0.95 * img.naturalWidth).map(img => img.currentSrc)`); shrunk != "" {
			v.Errorf("%s shrinks %s", page, shrunk)
		}
	}
}

func (v *visitor) seesWhatWasLeftOut() {
	vectors, err := filepath.Glob(filepath.Join(v.dir, "v1/fasttext/*-8d.vec"))
	v.must(err)
	publish := func(release string, files ...string) string {
		for _, name := range files {
			data, err := os.ReadFile(name)
			v.must(err)
			v.write(release+"/"+filepath.Base(name), data)
		}
		v.run("publish", release, "--release", release, "--allow-missing", "--no-latest")
		return "/releases/regional-spanish/" + release + "/compare"
	}

	vocabulary := func(region string) string { return filepath.Join(v.dir, "v1/voc", region+".tsv.gz") }
	page := publish("some", append(vectors, vocabulary("CL"), vocabulary("CU"), vocabulary("PE"))...)
	for _, path := range []string{"?", "/locate?q=chido&", "/words?region=CL&", "/word?q=playa&"} {
		v.openComparison(page + path + "lang=en")
		v.sees("Not compared, for lack of a vocabulary: Argentina, Bolivia")
	}
	v.sees("Mexico", "no vocabulary, so no rate")

	page = publish("vectors", vectors...)
	v.openComparison(page)
	v.sees("does not have enough vocabularies", "Look up a word")
	v.openComparison(page + "/word?q=playa")
	v.sees("Mexico", "tren")
}
