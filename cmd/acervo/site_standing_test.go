package main

import (
	"html"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// A reply is what a browser gets for an address, after any redirects.
type reply struct {
	*testing.T
	url    string
	status int
	html   string
}

func (u *user) browse(path string) reply {
	u.Helper()
	request, err := http.NewRequest(http.MethodGet, u.daemon.URL+path, nil)
	u.must(err)
	request.Header.Set("Accept", "text/html,*/*")
	response, err := http.DefaultClient.Do(request)
	u.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	u.must(err)
	return reply{u.T, response.Request.URL.RequestURI(), response.StatusCode, string(body)}
}

var tags = regexp.MustCompile(`<[^>]*>`)

func (r reply) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(r.html, " "))), " ")
}

func (r reply) is(status int) reply {
	r.Helper()
	if r.status != status {
		r.Errorf("%s gives %d, want %d", r.url, r.status, status)
	}
	return r
}

// says looks for regular expressions in the text.
func (r reply) says(patterns ...string) reply {
	r.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(r.text()) {
			r.Errorf("%s does not say %q:\n%s", r.url, pattern, r.text())
		}
	}
	return r
}

func (r reply) neverSays(pattern string) reply {
	r.Helper()
	if found := regexp.MustCompile(pattern).FindString(r.text()); found != "" {
		r.Errorf("%s says %q", r.url, found)
	}
	return r
}

func (r reply) linksTo(targets ...string) reply {
	r.Helper()
	for _, target := range targets {
		if !strings.Contains(r.html, `href="`+html.EscapeString(target)+`"`) {
			r.Errorf("%s has no link to %s", r.url, target)
		}
	}
	return r
}

// useGrid gives the plain collection two kinds with a column, and one without.
func (u *user) useGrid() {
	u.write("grid.yaml", []byte(`
name: plain
regions: [A, B, C]
kinds:
  - {name: data, format: bytes, path: "{region}.dat", column: data}
  - {name: extra, format: bytes, path: "more data/{region}.bin", column: extra, optional: true}
  - {name: notes, format: bytes, path: notes.txt, optional: true}
`))
	u.run("collection", "add", "grid.yaml")
}

// publishFiles publishes files that hold their own path and a version.
func (u *user) publishFiles(release, version string, paths []string, flags ...string) {
	for _, path := range paths {
		u.write(release+"/"+path, []byte(path+version))
	}
	u.run(append([]string{"publish", release, "--release", release}, flags...)...)
}

var gridFiles = []string{"A.dat", "B.dat", "C.dat", "more data/A.bin", "notes.txt"}

func TestSiteGivesOneAccountOfStanding(t *testing.T) {
	u := newUser(t)
	u.useGrid()
	u.publishFiles("v1", "1", gridFiles)
	u.publishFiles("v2", "2", []string{"B.dat"}, "--from", "v1")
	u.run("yank", "v2", "--reason", "mislabelled")
	u.run("withdraw", "v1", "A.dat", "--reason", "names a person", "--yes")
	u.run("withdraw", "v1", "notes.txt", "--reason", "private", "--yes")

	u.browse("/releases/plain/v2/files/A.dat").
		says("v2 was yanked on .* mislabelled Use v1 instead", "This file was withdrawn on .* names a person No file replaces it", "History v1 latest .* withdrawn").
		neverSays("can still be downloaded|Download ·")
	u.browse("/releases/plain/v2").
		says("Withdrawn files: 2 .* Files: 3 .* Files: 3 .* left out: 2", "Other files: 1 notes.txt withdrawn").
		neverSays("Files: 5").linksTo("/releases/plain/v1")
	u.browse("/releases/plain/v2/files/more%20data/A.bin").says("Related files A.dat withdrawn")
	u.browse("/releases/plain").says("v2 yanked Withdrawn files: 2 mislabelled", "v1 latest Withdrawn files: 2")
	u.browse("/diff/plain?from=v1&to=v2").says("v1 → v2 v1 latest .* v2 yanked", "Withdrawn from v2 A.dat withdrawn names a person")
	u.browse("/keys?collection=plain&release=v2").says("v2 was yanked")
	u.browse("/feed/plain").says(`v2 \(yanked\) .* mislabelled · Use v1 instead. · A.dat was withdrawn on .* names a person`)
	u.browse("/feed/plain?lang=es").says(`v2 \(desaconsejada\) .* A.dat se retiró`)

	u.publishFiles("v3", "3", []string{"C.dat"}, "--from", "v1", "--drop", "A.dat", "--drop", "notes.txt", "--allow-missing")
	u.browse("/releases/plain/v1").says("v1 has been superseded. Use v3 instead.")
	u.browse("/releases/plain/v1/files/C.dat").linksTo("/releases/plain/v3/files/C.dat")
	u.browse("/releases/plain/v3").says("extra A data withdrawn").neverSays("instead").linksTo("/releases/plain/v2/files/A.dat")
	for path, status := range map[string]int{"/files/plain/v1/A.dat": 410, "/files/plain/v3/A.dat": 404, "/releases/plain/v3/files/A.dat": 404} {
		u.browse(path).is(status).says("A.dat was withdrawn on .* names a person")
	}

	u.publishFiles("v4", "4", []string{"A.dat"}, "--from", "v3")
	for _, path := range []string{"/releases/plain/v1/files/A.dat", "/files/plain/v1/A.dat", "/files/plain/v3/A.dat"} {
		u.browse(path).says("Use A.dat of v4 instead").linksTo("/releases/plain/v4/files/A.dat")
	}
	// The cell was filled again since, so the withdrawal is not why it is empty.
	u.publishFiles("v5", "5", []string{"B.dat"}, "--from", "v4", "--drop", "A.dat", "--allow-missing")
	u.browse("/releases/plain/v5").says("extra A missing")
}

func TestSiteErrorsSpeakToVisitors(t *testing.T) {
	u := newUser(t)
	u.browse("/releases/plain").is(404).linksTo("/")
	u.publishFiles("v1", "1", []string{"A.dat"})

	for path, want := range map[string]struct {
		status         int
		spanish, leads string
	}{
		"/nowhere":                       {404, "ninguna página", "/"},
		"/releases/other":                {404, "ninguna colección llamada «other»", "/"},
		"/releases/%ff":                  {404, "ninguna colección", "/"},
		"/releases/%00":                  {404, "ninguna colección", "/"},
		"/releases/plain/%00":            {404, "ninguna versión", "/releases/plain"},
		"/releases/plain/v9":             {404, "ninguna versión llamada «v9»", "/releases/plain"},
		"/releases/plain/v1/files/Z.dat": {404, "ningún archivo llamado «Z.dat»", "/releases/plain/v1"},
		"/files/plain/v1/Z.dat":          {404, "ningún archivo llamado «Z.dat»", "/releases/plain/v1"},
		"/diff/plain?from=v1&to=v9":      {404, "ninguna versión llamada «v9»", "/releases/plain"},
		"/keys?collection=%00":           {400, "ninguna colección", "/"},
	} {
		u.browse(path).is(want.status).neverSays("`|daemon").linksTo(want.leads)
		separator := map[bool]string{true: "&", false: "?"}[strings.Contains(path, "?")]
		u.browse(path + separator + "lang=es").says(want.spanish)
	}
	u.browse("/api/v1/collections/%ff").is(404).says(`"status":404`)

	for typed, meant := range map[string]string{
		"/releases/PLAIN/V1":         "/releases/plain/v1",
		"/releases/plain/Latest":     "/releases/plain/latest",
		"/diff/plain?from=V1&to=V1":  "/diff/plain?from=v1&to=v1",
		"/releases/plain?page=1":     "/releases/plain?page=1",
		"/releases/plain?page=99999": "/releases/plain?page=99999",
	} {
		if got := u.browse(typed).is(200).says("v1 latest"); got.url != meant {
			t.Errorf("%s leads to %s", typed, got.url)
		}
	}
}

func TestSiteOfSeveralCollections(t *testing.T) {
	u := newUser(t)
	u.publishFiles("v1", "1", []string{"A.dat"})
	u.write("andes.yaml", []byte(`
name: andes
title: Dialects of the Andes
translations: {es: {title: Dialectos de los Andes}}
regions: [A]
kinds:
  - {name: data, format: bytes, path: "{region}.dat", title: Speech, translations: {es: {title: Habla}}}
`))
	u.collection = "andes"
	u.run("collection", "add", "andes.yaml")
	u.publishFiles("r1", "1", []string{"A.dat"})

	u.browse("/").says("Dialects of the Andes andes r1 latest", "plain v1 latest").linksTo("/releases/andes/r1", "/releases/plain/v1", "/keys")
	u.browse("/?lang=es").says("Dialectos de los Andes")
	u.browse("/releases/andes/r1?lang=es").says("Región Habla").neverSays("Speech")
	u.browse("/keys").linksTo("/keys?collection=andes", "/keys?collection=plain")
	for _, path := range []string{"/releases/plain/v1", "/releases/plain/v1/files/A.dat", "/keys?collection=plain", "/diff/plain"} {
		page := u.browse(path).linksTo("/releases/plain", "/feed/plain", "/keys?collection=plain&release=v1")
		if strings.Contains(page.html, "andes") {
			t.Errorf("%s leads to another collection", path)
		}
	}
}

func TestSiteFollowsAMetricInSpanish(t *testing.T) {
	u := newUser(t)
	u.write("tagger.yaml", []byte(`
name: plain
regions: [A]
kinds:
  - {name: model, format: bytes, path: "{region}.dat", column: model}
  - {name: card, format: card, path: "{region}.card.md", optional: true}
`))
	u.run("collection", "add", "tagger.yaml")
	for _, n := range []string{"1", "2"} {
		u.write("v"+n+"/A.card.md", []byte(`---
license: mit
model-index:
  - name: tagger
    results:
      - {task: {type: tagging}, dataset: {type: news, name: News}, metrics: [{type: accuracy, value: 0.`+n+`}]}
---
# Tagger
`))
		u.publishFiles("v"+n, n, []string{"A.dat"})
	}
	u.run("yank", "v2", "--reason", "Trained on the test set.")

	u.browse("/releases/plain/v1/files/A.dat?lang=es").says("v1 vigente v2 desaconsejada accuracy en News 0,1 0,2").neverSays(" on ")
	u.browse("/diff/plain?from=v1&to=v2&lang=es").says("accuracy en News: 0,1 → 0,2")
	u.browse("/releases/plain/v1").says("Region model A model").neverSays("tweets")
}
