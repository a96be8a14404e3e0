package registry

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/testbed"
)

// A walk calls each route of a real daemon, and holds it to the OpenAPI document.
type walk struct {
	*testing.T
	url, data string
	document  *openapi3.T
	routes    map[string]route // those not yet called, as "METHOD /documented/{path}"
	params    map[string]string
	tokens    map[api.Scope]string
	dead      []string // tokens that must work nowhere
}

var (
	ginParam      = regexp.MustCompile(`[:*](\w+)`)
	documentParam = regexp.MustCompile(`\{\w+\}`)
)

func newWalk(t *testing.T) *walk {
	document, err := openapi3.NewLoader().LoadFromData(openAPI)
	if err == nil {
		err = document.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	d := testbed.NewDaemon(t, fmt.Sprintf("mirrors: [{name: nas, type: folder, path: %q}]", t.TempDir()))
	w := &walk{T: t, url: d.URL, data: d.Data, document: document, routes: map[string]route{}, tokens: map[api.Scope]string{api.Admin: d.Token}}
	for _, r := range (&daemon{metrics: newMetrics()}).routes() {
		w.routes[r.method+" "+ginParam.ReplaceAllString(r.path, "{$1}")] = r
	}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			scope, _ := operation.Extensions["x-scope"].(string)
			if r, ok := w.routes[method+" "+path]; !ok || r.scope != api.Scope(scope) || (operation.Security == nil) != (scope == "") {
				t.Errorf("%s %s is documented with the scope %q, and served as %q (%t)", method, path, scope, r.scope, ok)
			}
		}
	}
	return w
}

func (w *walk) send(method, path, body, token string) (*http.Request, *http.Response, []byte) {
	w.Helper()
	filled := documentParam.ReplaceAllStringFunc(path, func(name string) string { return w.params[strings.Trim(name, "{}")] })
	request, _ := http.NewRequestWithContext(w.Context(), method, w.url+filled, strings.NewReader(body))
	if request.Header.Set("Content-Type", "application/json"); !json.Valid([]byte(body)) {
		request.Header.Set("Content-Type", "application/octet-stream")
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		w.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	request.Body = io.NopCloser(strings.NewReader(body))
	return request, response, reply
}

// expect makes one request. Both it and its reply must be as documented.
func (w *walk) expect(status int, method, path, body, token string) []byte {
	w.Helper()
	request, response, reply := w.send(method, path, body, token) //nolint:bodyclose // send has
	if response.StatusCode != status {
		w.Fatalf("%s %s: got %s, want %d\n%s", method, request.URL.Path, response.Status, status, reply)
	}
	item := w.document.Paths.Value(path)
	if item == nil || item.GetOperation(method) == nil {
		w.Fatalf("%s %s is not documented", method, path)
	}
	input := &openapi3filter.RequestValidationInput{
		Request: request, PathParams: w.params,
		Route:   &routers.Route{Spec: w.document, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
	}
	if err := openapi3filter.ValidateRequest(w.Context(), input); err != nil {
		w.Errorf("%s %s: %v", method, path, err)
	}
	isJSON := regexp.MustCompile(`[/+]json`).MatchString(response.Header.Get("Content-Type"))
	err := openapi3filter.ValidateResponse(w.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: status, Header: response.Header, Body: io.NopCloser(bytes.NewReader(reply)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true, ExcludeResponseBody: !isJSON},
	})
	if err != nil {
		w.Errorf("%s %s: %v", method, path, err)
	}
	return reply
}

// call tries a route with each token that must fail, and then with the least that works.
func (w *walk) call(scope api.Scope, status int, method, path, body string) []byte {
	w.Helper()
	delete(w.routes, method+" "+path)
	for _, token := range w.dead {
		if scope == api.Anyone {
			w.expect(status, method, path, body, token)
		} else {
			w.expect(http.StatusUnauthorized, method, path, body, token)
		}
	}
	if scope == api.Admin {
		w.expect(http.StatusForbidden, method, path, body, w.tokens[api.Publish])
	}
	return w.expect(status, method, path, body, w.tokens[scope])
}

func (w *walk) newToken(body string) string {
	var token api.Token
	_ = json.Unmarshal(w.expect(http.StatusOK, post, "/api/v1/tokens", body, w.tokens[api.Admin]), &token)
	return token.Secret
}

// restoreItself offers the daemon its own index, which changes nothing.
func (w *walk) restoreItself() {
	file := func(path string) []byte {
		_, _, data := w.send(get, "/files/c/"+path, "", "") //nolint:bodyclose // send has
		return data
	}
	index := signing.IndexFiles{Body: file("index.json"), Signature: file("index.json.minisig")}
	start, _ := json.Marshal(api.RestoreDraft{IndexFiles: index, Release: "v1", Files: map[string][]byte{}})
	w.call(api.Admin, 200, post, "/api/v1/collections/{collection}/restore/drafts", string(start))
	finish, _ := json.Marshal(api.Restore{IndexFiles: index, Drafts: []string{}})
	w.call(api.Admin, 200, post, "/api/v1/collections/{collection}/restore", string(finish))
}

// review takes a private collection through a candidate that is discarded and one that is approved, and makes it public.
func (w *walk) review(files string) {
	const collection = "/api/v1/collections/{collection}"
	w.params["collection"] = "vault"
	defer func() { w.params["collection"] = "c" }()
	w.call(api.Admin, 204, put, collection,
		`{"name": "vault", "private": true, "regions": [{"code": "MX"}], "kinds": [{"name": "vectors", "format": "fasttext-vec", "path": "{region}.vec"}]}`)
	propose := func() {
		var draft api.Draft
		_ = json.Unmarshal(w.call(api.Propose, 200, post, collection+"/drafts", `{"release": "v1", "candidate": true, "files": `+files+`}`), &draft)
		w.params["draft"] = draft.ID
		w.call(api.Propose, 200, post, "/api/v1/drafts/{draft}/publish", "")
	}
	propose()
	w.call(api.Publish, 204, del, collection+"/candidates/{release}", "")
	propose()
	w.call(api.Publish, 200, post, collection+"/candidates/{release}/approval", `{}`)
	w.call(api.Admin, 200, get, collection+"/exposure", "")
	w.call(api.Admin, 409, post, collection+"/public", `{"releases": []}`)
	w.call(api.Admin, 204, post, collection+"/public", `{"releases": ["v1"]}`)
}

func TestEveryRoute(t *testing.T) {
	const (
		collection = "/api/v1/collections/{collection}"
		release    = collection + "/releases/{release}"
		vectors    = "2 2\nsol 1 0\nluna 0 1\n"
	)
	sum := digest.Of([]byte(vectors))
	w := newWalk(t)
	w.params = map[string]string{
		"collection": "c", "release": "v1", "revision": "v1", "path": "MX.vec", "alias": "paper",
		"sha256": sum.String(), "token": "revoked", "what": "lexical",
	}
	w.tokens[api.Publish] = w.newToken(`{"name": "ci", "scope": "publish"}`)
	w.tokens[api.Propose] = w.newToken(`{"name": "job", "scope": "propose"}`)
	w.dead = []string{"", "acv_unknown", w.newToken(`{"name": "expired", "scope": "admin", "expires": "2020-01-01T00:00:00Z"}`)}
	revoked := w.newToken(`{"name": "revoked", "scope": "admin"}`)
	w.call(api.Admin, 204, del, "/api/v1/tokens/{token}", "")
	w.dead = append(w.dead, revoked)

	w.call(api.Admin, 204, put, collection,
		`{"name": "c", "regions": [{"code": "MX"}], "kinds": [{"name": "vectors", "format": "fasttext-vec", "path": "{region}.vec"}]}`)
	var draft api.Draft
	_ = json.Unmarshal(w.call(api.Publish, 200, post, collection+"/drafts",
		fmt.Sprintf(`{"release": "v1", "files": [{"path": "MX.vec", "size": %d, "sha256": "%s"}]}`, len(vectors), sum)), &draft)
	w.params["draft"] = draft.ID
	w.call(api.Anyone, 404, get, release, "") // a draft never shows
	w.call(api.Publish, 409, post, "/api/v1/drafts/{draft}/publish", "")
	w.call(api.Publish, 422, put, "/api/v1/drafts/{draft}/files/{path}", strings.ToUpper(vectors))
	w.call(api.Publish, 204, put, "/api/v1/drafts/{draft}/files/{path}", vectors)
	w.call(api.Publish, 204, put, "/api/v1/drafts/{draft}/bundle", strings.Repeat("\x00", 1024)) // an empty tar archive
	w.call(api.Publish, 200, post, "/api/v1/drafts/{draft}/publish", "")
	w.call(api.Publish, 200, post, release+"/inspections", `{"paths": ["MX.vec"]}`)

	w.call(api.Publish, 204, put, collection+"/aliases/{alias}", `{"release": "v1"}`)
	w.call(api.Publish, 204, post, release+"/verdicts", `{"regions": [{"region": "MX", "verdict": "inconclusive", "ids": 9, "found": 1, "used": 1, "files": []}]}`)
	w.call(api.Publish, 204, put, release+"/doi", `{"doi": "10.1234/one"}`)
	for _, record := range []string{"first", "second"} {
		noted := w.call(api.Publish, 200, put, release+"/deposit", `{"service": "https://records.example.org", "record": "`+record+`"}`)
		if !bytes.Contains(noted, []byte(`"first"`)) {
			t.Errorf("want the record that was noted first, got %s", noted)
		}
	}
	w.call(api.Publish, 200, get, collection+"/deposits", "")
	w.call(api.Admin, 409, del, collection, "")
	w.call(api.Publish, 200, post, "/api/v1/sync", `{"wait": true}`)
	repos := []string{"/api/models/acervo/{collection}", "/api/datasets/acervo/{collection}"}
	for _, repo := range repos {
		w.call(api.Anyone, 200, post, repo+"/paths-info/{revision}", `{"paths": ["MX.vec"]}`)
		w.call(api.Anyone, 200, get, repo, "")
		w.call(api.Anyone, 200, get, repo+"/refs", "")
		w.call(api.Anyone, 200, get, repo+"/auth-check", "")
	}
	w.call(api.Publish, 204, put, release+"/yank", `{"reason": "wrong"}`)
	for _, path := range []string{
		"/healthz", "/readyz", "/metrics", "/openapi.yaml", "/api/v1/keys", "/api/v1/collections", collection, collection + "/releases",
		release, release + "/inspections/{path}", release + "/verdicts", release + "/cards/{path}", release + "/page", release + "/mirrors",
		"/acervo/{collection}/resolve/{revision}/{path}", "/datasets/acervo/{collection}/resolve/{revision}/{path}",
	} {
		w.call(api.Anyone, 200, get, path, "")
	}
	_, _, brief := w.send(get, release+"?manifest=false", "", "") //nolint:bodyclose // send has
	if !bytes.Contains(brief, []byte(`"name":"v1"`)) || bytes.Contains(brief, []byte(`"manifest"`)) {
		t.Errorf("want the release without its manifest, got %s", brief)
	}
	w.call(api.Anyone, 400, post, release+"/vectors/{path}", "sol") // it is no .bin
	w.params["what"] = "word"
	w.call(api.Anyone, 400, get, release+"/compare/{what}", "") // with no word to look up
	w.params["path"] = "v1"
	for _, repo := range repos {
		w.call(api.Anyone, 200, get, repo+"/revision/{path}", "")
		w.call(api.Anyone, 200, get, repo+"/tree/{path}", "")
		w.call(api.Anyone, 200, get, repo+"/commits/{path}", "")
		w.call(api.Anyone, 403, get, repo+"/auth-check/write", "")
	}
	w.params["path"] = "v1/MX.vec"
	w.call(api.Anyone, 200, get, "/files/{collection}/{path}", "")

	w.restoreItself()
	w.review(fmt.Sprintf(`[{"path": "MX.vec", "size": %d, "sha256": "%s"}]`, len(vectors), sum))

	w.call(api.Publish, 204, del, release+"/yank", "")
	w.call(api.Publish, 204, del, collection+"/aliases/{alias}", "")
	w.call(api.Publish, 200, get, "/api/v1/status", "")
	w.call(api.Publish, 204, put, "/api/v1/probe", "some bytes")
	w.call(api.Admin, 200, post, "/api/v1/scrub", `{"deep": true}`)
	w.call(api.Admin, 200, get, "/api/v1/blobs/{sha256}/holders", "")
	w.call(api.Admin, 204, put, "/api/v1/blobs/{sha256}/withdrawal", `{"reason": "asked to"}`)
	w.call(api.Admin, 200, post, "/api/v1/blobs/{sha256}/erasure", "")
	w.call(api.Admin, 200, post, "/api/v1/holders", fmt.Sprintf(`{"sha256": ["%s"]}`, sum))
	w.call(api.Admin, 204, post, "/api/v1/withdrawals", fmt.Sprintf(`{"sha256": ["%s"], "reason": "asked again"}`, sum))
	w.call(api.Admin, 404, post, "/api/v1/withdrawals", fmt.Sprintf(`{"sha256": ["%s", "%064d"], "reason": "one is unknown"}`, sum, 0))
	w.call(api.Admin, 200, post, "/api/v1/erasures", fmt.Sprintf(`{"sha256": ["%s"]}`, sum))
	w.call(api.Anyone, 410, get, "/files/{collection}/{path}", "")
	w.call(api.Admin, 200, post, "/api/v1/gc", `{"idle_seconds": 60}`)
	w.call(api.Admin, 200, post, "/api/v1/keys", `{}`)
	w.call(api.Admin, 200, post, "/api/v1/tokens", `{"name": "another", "scope": "publish"}`)
	w.call(api.Admin, 200, get, "/api/v1/tokens", "")
	w.call(api.Admin, 200, get, "/api/v1/audit", "")

	for name := range w.routes {
		t.Errorf("%s is not called here", name)
	}
	for _, r := range new(daemon).siteRoutes() {
		if r.scope != api.Anyone {
			t.Errorf("%s %s: the site only shows things, and a session has no scope", r.method, r.path)
		}
	}
}
