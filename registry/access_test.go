package registry

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/registry/access"
)

// A lab is a daemon on which things are kept from some callers.
type lab struct {
	*testing.T
	url   string
	owner http.Header
}

func newLab(t *testing.T) *lab {
	const settings = `mirrors: [{name: web, type: folder, path: %q, public: true, public_url: "https://web.example.org"}, {name: safe, type: folder, path: %q, collections: [vault]}]`
	d := testbed.NewDaemon(t, fmt.Sprintf(settings, t.TempDir(), t.TempDir()))
	return &lab{t, d.URL, bearer(d.Token)}
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

type answer struct {
	status int
	header http.Header
	body   string
}

func (l *lab) try(who http.Header, method, path string, body io.Reader) (answer, error) {
	request, err := http.NewRequestWithContext(l.Context(), method, l.url+path, body)
	if err != nil {
		return answer{}, err
	}
	if who != nil {
		request.Header = who.Clone()
	}
	if request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	response.Header.Del("Date")
	return answer{response.StatusCode, response.Header, string(data)}, err
}

func (l *lab) ask(who http.Header, method, path, body string) answer {
	l.Helper()
	a, err := l.try(who, method, path, strings.NewReader(body))
	if err != nil {
		l.Fatal(err)
	}
	return a
}

func (l *lab) expect(status int, who http.Header, method, path, body string) answer {
	l.Helper()
	a := l.ask(who, method, api.Prefix+path, body)
	if a.status != status {
		l.Fatalf("%s %s: got %d, want %d\n%s", method, path, a.status, status, a.body)
	}
	return a
}

func (l *lab) define(name string, private bool) {
	const definition = `{"name": %q, "private": %t, "regions": [{"code": "MX"}], "kinds": [{"name": "vectors", "format": "fasttext-vec", "path": "{region}.vec"}]}`
	l.expect(204, l.owner, put, "/collections/"+name, fmt.Sprintf(definition, name, private))
}

func (l *lab) token(name string, scope api.Scope, collections ...string) string {
	token := api.Token{Name: name, Scope: scope, Collections: collections}
	body, _ := json.Marshal(token)
	_ = json.Unmarshal([]byte(l.expect(200, l.owner, post, "/tokens", string(body)).body), &token)
	return token.Secret
}

func (l *lab) signIn(token string) http.Header {
	form := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	a := l.ask(form, post, "/sign-in", url.Values{"token": {token}, "next": {"//elsewhere.example.org"}}.Encode())
	cookie, err := http.ParseSetCookie(a.header.Get("Set-Cookie"))
	if err != nil || a.header.Get("Location") != "/" || strings.Contains(cookie.Value, token) {
		l.Fatalf("signing in gave %v", a)
	}
	return http.Header{"Cookie": {access.SessionCookie + "=" + cookie.Value}}
}

func vectorsOf(n int) string { return fmt.Sprintf("2 2\nsol 1 0.0%d\nluna 0 1\n", n) }

func draftOf(name, content string, candidate bool) string {
	return fmt.Sprintf(`{"release": %q, "candidate": %t, "files": [{"path": "MX.vec", "size": %d, "sha256": "%s"}]}`,
		name, candidate, len(content), digest.Of([]byte(content)))
}

func (l *lab) draft(who http.Header, collection, request string) (d api.Draft) {
	l.Helper()
	_ = json.Unmarshal([]byte(l.expect(200, who, post, "/collections/"+collection+"/drafts", request).body), &d)
	return d
}

func (l *lab) publish(collection, name, content string, candidate bool) {
	id := l.draft(l.owner, collection, draftOf(name, content, candidate)).ID
	l.expect(204, l.owner, put, "/drafts/"+id+"/files/MX.vec", content)
	l.expect(200, l.owner, post, "/drafts/"+id+"/publish", "")
	l.expect(200, l.owner, post, "/sync", `{"wait": true}`)
}

// A subject is the release that a request is about.
type subject struct{ collection, release string }

// addresses fills a route in, in each way that may reach a subject. It fails on a parameter that it does not know.
func (l *lab) addresses(r route, s subject) []string {
	values := map[string][]string{
		"collection": {s.collection}, "release": {s.release}, "revision": {s.release},
		"path": {"MX.vec", s.release, s.release + "/MX.vec", "index.json", "index.json.minisig", "candidates.json"},
		"name": {"citation.bib"}, "what": {"word"}, "alias": {"paper"}, "token": {"1"}, "draft": {"none"},
		"sha256": {digest.Of([]byte(vectorsOf(2))).String()},
	}
	paths := []string{r.path}
	for _, param := range ginParam.FindAllStringSubmatch(r.path, -1) {
		if values[param[1]] == nil {
			l.Fatalf("%s %s: this test does not know what to give as %s", r.method, r.path, param[0])
		}
		var filled []string
		for _, path := range paths {
			for _, value := range values[param[1]] {
				filled = append(filled, strings.Replace(path, param[0], value, 1))
			}
		}
		paths = filled
	}
	query := url.Values{"collection": {s.collection}, "release": {s.release}, "from": {s.release}, "to": {s.release}}
	for i := range paths {
		paths[i] += "?" + query.Encode()
	}
	return paths
}

func everyRoute() []route {
	d := &daemon{metrics: newMetrics()}
	signsOut := func(r route) bool { return r.path == "/sign-out" } // which would end the walk's sessions
	return slices.DeleteFunc(slices.Concat(d.routes(), d.siteRoutes()), signsOut)
}

// survey asks every route about every subject, as a program and as a browser.
func (l *lab) survey(callers map[string]http.Header, subjects []subject) map[string]string {
	answers := map[string]string{}
	for name, who := range callers {
		for _, r := range everyRoute() {
			for _, s := range subjects {
				for _, path := range l.addresses(r, s) {
					a := l.ask(who, r.method, path, "{}")
					if r.path == "/metrics" { // whose counts move
						a = answer{body: fmt.Sprint(strings.Contains(a.body, "vault"), strings.Contains(a.body, "next"))}
					}
					a.header.Del("Cache-Control") // which says only whether a token was looked at
					answers[name+": "+r.method+" "+path] = fmt.Sprint(a)
				}
			}
		}
	}
	return answers
}

// Whatever route is added, it must tell an outsider the same before and after there is something to hide.
func TestNoRouteShowsATrace(t *testing.T) {
	l := newLab(t)
	for _, name := range []string{"open", "fresh", "other"} {
		l.define(name, false)
	}
	l.publish("open", "v1", vectorsOf(1), false)
	revoked := l.token("revoked", api.Admin)
	revokedSession := l.signIn(revoked)
	l.expect(204, l.owner, del, "/tokens/revoked", "")
	l.expect(200, l.owner, post, "/sync", `{"wait": true}`)
	neighbour := l.token("neighbour", api.Admin, "other")
	outsiders := map[string]http.Header{
		"anonymous":           nil,
		"a browser":           {"Accept": {"text/html"}},
		"a token for the Hub": bearer("hf_token"),
		"a revoked token":     bearer(revoked),
		"a revoked session":   revokedSession,
		"a neighbour":         bearer(neighbour),
		"a neighbour's site":  l.signIn(neighbour),
	}
	hidden := []subject{{"open", "next"}, {"fresh", "next"}, {"vault", "v1"}, {"vault", "next"}}
	subjects := append(slices.Clone(hidden), subject{"open", "v1"})
	before := l.survey(outsiders, subjects)

	l.define("vault", true)
	l.publish("vault", "v1", vectorsOf(2), false)
	for i, collection := range []string{"open", "fresh", "vault"} {
		l.publish(collection, "next", vectorsOf(3+i), true)
	}
	reader := l.token("reader", api.Read, "open", "fresh", "vault")
	for _, who := range []http.Header{bearer(reader), l.signIn(reader)} {
		for _, s := range hidden {
			l.checkInsider(who, s, outsiders["anonymous"], before)
		}
	}
	// A comparison is computed by a process of the daemon's, which must be able to read what is hidden.
	const word = "/collections/vault/releases/next/compare/word?q=sol"
	for l.ask(bearer(reader), get, api.Prefix+word, "").status == http.StatusAccepted {
		time.Sleep(50 * time.Millisecond)
	}
	l.expect(200, bearer(reader), get, word, "")

	for request, after := range l.survey(outsiders, subjects) {
		if after != before[request] {
			t.Errorf("%s\nbefore: %.600s\nafter:  %.600s", request, before[request], after)
		}
	}
	l.checkScopes(l.signIn(l.token("admin", api.Admin)), bearer(neighbour))
}

// checkInsider proves that the walk reaches what is hidden, and that no cache then keeps it.
func (l *lab) checkInsider(who http.Header, s subject, outsider http.Header, before map[string]string) {
	for _, r := range everyRoute() {
		if r.scope != api.Anyone || !strings.Contains(r.path, ":collection") {
			continue
		}
		reached := false
		for _, path := range l.addresses(r, s) {
			a := l.ask(who, r.method, path, "{}")
			if a.status >= 500 {
				l.Errorf("%s %s: %v", r.method, path, a)
			}
			public := l.ask(outsider, r.method, path, "{}")
			if public.status < 300 && !strings.HasPrefix(before["anonymous: "+r.method+" "+path], "{2") {
				l.Errorf("%s %s is public once an insider has asked for it", r.method, path)
			}
			if a.body != public.body && !strings.Contains(a.header.Get("Cache-Control"), "no-store") {
				l.Errorf("%s %s may be cached: %q", r.method, path, a.header.Get("Cache-Control"))
			}
			reached = reached || a.status != http.StatusNotFound
		}
		// A route that names no release stands for latest, which a collection of candidates lacks.
		if !reached && s.collection != "fresh" {
			l.Errorf("%s %s never finds %v, so this test does not cover it", r.method, r.path, s)
		}
	}
}

// checkScopes tries each route that needs a token with all that must not pass for one.
func (l *lab) checkScopes(session, neighbour http.Header) {
	tokens := map[api.Scope]http.Header{}
	for _, scope := range api.Scopes {
		tokens[scope] = bearer(l.token(string(scope), scope))
	}
	for _, r := range everyRoute() {
		if r.scope == api.Anyone {
			continue
		}
		path := strings.TrimPrefix(l.addresses(r, subject{"vault", "next"})[0], api.Prefix)
		l.expect(401, nil, r.method, path, "{}")
		l.expect(401, session, r.method, path, "{}")
		for _, scope := range api.Scopes[:slices.Index(api.Scopes, r.scope)] {
			l.expect(403, tokens[scope], r.method, path, "{}")
		}
		if !strings.Contains(r.path, ":draft") && r.path != api.Prefix+"/probe" {
			l.expect(403, neighbour, r.method, path, "{}")
		}
	}

	// Nor can either go on with another's draft.
	id := l.draft(l.owner, "open", draftOf("v2", vectorsOf(1), false)).ID
	l.expect(403, tokens[api.Propose], post, "/collections/open/drafts", draftOf("v2", vectorsOf(1), false))
	l.expect(403, tokens[api.Propose], post, "/drafts/"+id+"/publish", "")
	l.expect(403, neighbour, post, "/drafts/"+id+"/publish", "")
}

func TestDigestIsNoProof(t *testing.T) {
	l := newLab(t)
	l.define("vault", true)
	l.define("other", false)
	stored, withdrawn, unheardOf := vectorsOf(1), vectorsOf(2), vectorsOf(3)
	l.publish("vault", "v1", withdrawn, false)
	l.publish("vault", "v2", stored, false)
	l.expect(204, l.owner, put, "/blobs/"+digest.Of([]byte(withdrawn)).String()+"/withdrawal", `{"reason": "a secret"}`)

	// An upload that was cut short has all but its last bytes.
	var rows strings.Builder
	for i := range 200_000 {
		fmt.Fprintf(&rows, "w%d 0.5 0.%d\n", i, i)
	}
	begun := "200000 2\n" + rows.String()
	id := l.draft(l.owner, "vault", draftOf("v3", begun, false)).ID
	cut := io.MultiReader(strings.NewReader(begun[:len(begun)-5]), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := l.try(l.owner, put, api.Prefix+"/drafts/"+id+"/files/MX.vec", cut); err == nil {
		t.Fatal("the upload was not cut")
	}
	var offset int64
	for offset == 0 {
		offset = l.draft(l.owner, "vault", draftOf("v3", begun, false)).Needed[0].Offset
	}

	neighbour := bearer(l.token("neighbour", api.Publish, "other"))
	for _, content := range []string{unheardOf, stored, withdrawn, begun} {
		d := l.draft(neighbour, "other", draftOf("v1", content, false))
		if len(d.Needed) != 1 || d.Needed[0].Offset != 0 {
			t.Fatalf("naming %.20q gave %+v, and it should be asked for whole", content, d)
		}
		upload := "/drafts/" + d.ID + "/files/MX.vec"
		if a := l.ask(neighbour, put, api.Prefix+upload, ""); a.status < 400 {
			t.Errorf("an empty upload of %.20q gave %d", content, a.status)
		}
		if content == begun {
			l.expect(423, neighbour, put, fmt.Sprint(upload, "?offset=", offset), begun[offset:])
		}
		l.expect(409, neighbour, post, "/drafts/"+d.ID+"/publish", "")
	}

	// Whoever has the bytes may publish them, and sends them only once.
	id = l.draft(neighbour, "other", draftOf("v1", stored, false)).ID
	l.expect(204, neighbour, put, "/drafts/"+id+"/files/MX.vec", stored)
	if d := l.draft(neighbour, "other", draftOf("v1", stored, false)); len(d.Needed) != 0 {
		t.Errorf("bytes that were sent are asked for again: %+v", d)
	}
	l.expect(200, neighbour, post, "/drafts/"+id+"/publish", "")
}
