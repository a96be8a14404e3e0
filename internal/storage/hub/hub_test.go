package hub

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/transport"
)

func TestEntriesHaveTheHubsIDs(t *testing.T) {
	if got := InlineEntry("a", []byte("hello\n")).OID; got != "ce013625030ba8dba906f756967f9e9ca394464a" {
		t.Errorf("an inline file has the id %s", got)
	}
	d, _ := digest.Parse("248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707")
	if got := LFSEntry("a", digest.Ref{Size: 548105171, Digest: d}); got.OID != "44b36d6e32d13c8fb28b0feab0ac8bfefa7efeda" || got.LFS.PointerSize != 134 {
		t.Errorf("a pointer has the id %s and %d bytes", got.OID, got.LFS.PointerSize)
	}
}

func TestTokenStaysWithTheEndpoint(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Header.Get("Authorization")) }
	otherPort := httptest.NewServer(http.HandlerFunc(echo))
	defer otherPort.Close()
	mux := http.NewServeMux()
	mux.HandleFunc("/echo", echo)
	mux.Handle("/a/b/resolve/main/here", http.RedirectHandler("/echo", http.StatusTemporaryRedirect))
	mux.Handle("/a/b/resolve/main/there", http.RedirectHandler(otherPort.URL, http.StatusFound))
	endpoint := httptest.NewServer(mux)
	defer endpoint.Close()

	client, _ := NewClient(endpoint.URL, func() string { return "secret" }, transport.StallLimit)
	for path, want := range map[string]string{"here": "Bearer secret", "there": ""} {
		body, err := client.Repo("a/b").Open(t.Context(), Main, path, 0, -1)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := io.ReadAll(body); string(got) != want {
			t.Errorf("%s was shown %q, want %q", path, got, want)
		}
	}
}

func TestSavedToken(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "token"), []byte("from_file\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HF_HOME", home)
	t.Setenv("HF_TOKEN_PATH", "")
	t.Setenv("HUGGING_FACE_HUB_TOKEN", "")
	for variable, want := range map[string]string{"": "from_file", "from_variable": "from_variable"} {
		if t.Setenv("HF_TOKEN", variable); SavedToken() != want {
			t.Errorf("got %q, want %q", SavedToken(), want)
		}
	}
}

func TestCheckID(t *testing.T) {
	for id, valid := range map[string]bool{
		"ingeotec/regional-spanish": true, "a/b": true, "a_/v1.2": true,
		"alone": false, "a/b/c": false, "a/-b": false, "a/b--c": false, "a/b..c": false, "a/b.git": false, "a/año": false, "a/b\n": false,
	} {
		if err := CheckID(id); (err == nil) != valid {
			t.Errorf("%q gives %v", id, err)
		}
	}
}

func FuzzPartURLs(f *testing.F) {
	f.Add("16", "00001", "2", int64(17))
	f.Add("0", "1", "1", int64(1))
	f.Fuzz(func(t *testing.T, chunk, first, second string, size int64) {
		partSize, urls, err := partURLs(map[string]string{"chunk_size": chunk, first: "a", second: "b"}, size)
		if last := size - int64(len(urls)-1)*partSize; err == nil && (last <= 0 || last > partSize) {
			t.Errorf("%d parts of %d bytes do not make %d", len(urls), partSize, size)
		}
	})
}

func FuzzReadError(f *testing.F) {
	f.Add(`{"error":["a","b"]}`, `"api";r=0;t=188`)
	f.Add("<Error><Code>Slow\nDown</Code></Error>", "r=0;t=99999999999999999999")
	f.Fuzz(func(t *testing.T, body, limit string) {
		reply := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Ratelimit": {limit}}, Body: io.NopCloser(strings.NewReader(body))}
		if message := readError(reply).Error(); strings.Contains(message, "\n") || len(message) > 2200 || pause(reply.Header) < 0 {
			t.Errorf("got %q and a pause of %v", message, pause(reply.Header))
		}
	})
}
