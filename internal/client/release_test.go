package client

import (
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed"
)

func TestReadingARelease(t *testing.T) {
	const path, text = "sample/sample-id-CU.tsv", "id\n710338394438512641\n"
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, daemon := t.Context(), testbed.NewDaemon(t, "")
	proxy := testbed.NewProxy(t, daemon.URL)
	c := &Client{URL: proxy.URL, Token: daemon.Token}
	files := []draft.File{{Path: path, Ref: digest.RefOf([]byte(text))}}
	d, err := c.draft(ctx, collection.Default, draft.Request{Release: "v1", AllowMissing: true, Files: files}, false)
	must(err)
	must(c.put(ctx, uploadRoute(d.ID, api.Upload{Path: path}), plainType, strings.NewReader(text), int64(len(text))))
	must(c.send(ctx, http.MethodPost, route("drafts", d.ID, "publish"), nil))

	r, err := c.Release(ctx, collection.Default, "v1")
	must(err)
	file, err := r.Open(ctx, r.Artifacts()[0])
	must(err)
	defer file.Close()
	must(iotest.TestReader(file, []byte(text))) // in order, and at each offset

	proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Header.Del("Range")
		server.ServeHTTP(w, r)
	}, 1, nil)
	if _, err := file.ReadAt(make([]byte, 4), 3); err == nil || !strings.Contains(err.Error(), "ignores ranges") {
		t.Errorf("behind a proxy that drops ranges: %v", err)
	}

	for _, reply := range []string{"<html>Welcome</html>", `{"status": "ok"}`} {
		proxy.Inject(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = w.Write([]byte(reply)) }, 1, nil)
		if _, err := c.Release(ctx, collection.Default, "v1"); err == nil || !strings.Contains(err.Error(), "did not answer as an acervo daemon does") {
			t.Errorf("a server that answers %s: %v", reply, err)
		}
	}
}
