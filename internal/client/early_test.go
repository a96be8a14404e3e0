package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/adrg/xdg"

	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/testbed"
)

// useEmptyHome keeps a test from the user's cache and pinned keys.
func useEmptyHome(t *testing.T) {
	t.Cleanup(xdg.Reload)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	xdg.Reload()
}

func clientOf(d *testbed.Daemon, url string) *Client {
	return &Client{URL: url, Token: d.Token, Formats: format.All()}
}

// publishFiles publishes a folder of these files in the collection notes, and gives up on one that hangs.
func publishFiles(t *testing.T, c *Client, request draft.Request, files map[string]string) (*Published, error) {
	t.Helper()
	dir := t.TempDir()
	definition := filepath.Join(t.TempDir(), "notes.yaml")
	err := os.WriteFile(definition, []byte(`{name: notes, license: mit, regions: [CU], kinds: [
		{name: vectors, format: fasttext-vec, path: '{region}.vec'}, {name: note, format: bytes, path: '{region}.txt'}]}`), 0o644)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	published, err := c.Publish(ctx, Publication{
		Request: request, Dir: dir, Collection: "notes", DefinitionFile: definition, Say: t.Logf,
	})
	if ctx.Err() != nil {
		t.Fatalf("the publication hung: %v", err)
	}
	return published, err
}

func uploadOf(name string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/"+name)
	}
}

// largeVec returns a sound .vec that is large enough to go early.
func largeVec(lastWord string) string {
	const dim = 100
	const rows = minEarlyUpload / (dim * len(" 0.12345"))
	random := rand.New(rand.NewPCG(1, 1))
	text := fmt.Appendf(nil, "%d %d\n", rows+1, dim)
	addRow := func(word string) {
		text = append(text, word...)
		for range dim {
			text = fmt.Appendf(text, " %.5f", random.Float64())
		}
		text = append(text, '\n')
	}
	for i := range rows {
		addRow(fmt.Sprint("word", i))
	}
	addRow(lastWord)
	return string(text)
}

func TestEarlyUploads(t *testing.T) {
	d := testbed.NewDaemon(t, "")
	useEmptyHome(t)
	const token = "hf_" + "QwErTyUiOpAsDfGhJkLzXcVbNmQwErTyUi"
	const note = "sound\n"
	vectors := largeVec("last")
	slowToCheck := strings.Repeat(vectors, 8)
	v1 := draft.Request{Release: "v1"}
	wantRefusal := func(t *testing.T, err error) {
		t.Helper()
		if _, refused := errors.AsType[*draft.Refusal](err); !refused {
			t.Errorf("got %v, want a refusal", err)
		}
	}

	t.Run("a file with a secret at its end never sets out", func(t *testing.T) {
		proxy := testbed.NewProxy(t, d.URL)
		proxy.Inject(testbed.Stall, 1, uploadOf("CU.vec"))
		_, err := publishFiles(t, clientOf(d, proxy.URL), v1, map[string]string{"CU.vec": largeVec(token), "CU.txt": slowToCheck})
		wantRefusal(t, err)
		if proxy.Heal() == 0 {
			t.Error("its upload began")
		}
	})

	t.Run("a file that could hold tweets waits for the whole folder", func(t *testing.T) {
		proxy := testbed.NewProxy(t, d.URL)
		proxy.Inject(testbed.Status(http.StatusBadGateway), 1, uploadOf("probe"))
		_, err := publishFiles(t, clientOf(d, proxy.URL), v1, map[string]string{"CU.vec": "2 2\ncut", "CU.txt": vectors})
		wantRefusal(t, err)
		if proxy.Heal() == 0 {
			t.Error("the link was measured for it")
		}
	})

	t.Run("an error in another file ends the upload", func(t *testing.T) {
		proxy := testbed.NewProxy(t, d.URL)
		proxy.Inject(testbed.Stall, testbed.Always, uploadOf("CU.vec"))
		_, err := publishFiles(t, clientOf(d, proxy.URL), v1, map[string]string{"CU.vec": vectors, "CU.txt": slowToCheck + token})
		wantRefusal(t, err)
	})

	t.Run("small files do not wait for a large one", func(t *testing.T) {
		proxy := testbed.NewProxy(t, d.URL)
		smallArrived := make(chan struct{})
		noteArrival := sync.OnceFunc(func() { close(smallArrived) })
		proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			server.ServeHTTP(w, r)
			noteArrival()
		}, 1, uploadOf("CU.txt"))
		proxy.Inject(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			body, _ := io.ReadAll(r.Body) // until then, a server does not notice that its client has left
			r.Body = io.NopCloser(bytes.NewReader(body))
			select {
			case <-smallArrived:
				server.ServeHTTP(w, r)
			case <-r.Context().Done():
			}
		}, testbed.Always, uploadOf("CU.vec"))

		published, err := publishFiles(t, clientOf(d, proxy.URL), v1, map[string]string{"CU.vec": vectors, "CU.txt": note})
		if err != nil {
			t.Fatal(err)
		}
		if want := int64(len(vectors) + len(note)); published.Outcome != Added || published.Sent != want {
			t.Errorf("the release was %s after %d bytes, want it published after %d", published.Outcome, published.Sent, want)
		}
	})

	t.Run("an upload that was cut counts once", func(t *testing.T) {
		proxy := testbed.NewProxy(t, d.URL)
		proxy.Inject(testbed.CutRequest, 1, uploadOf("CU.vec"))
		other := largeVec("other")
		published, err := publishFiles(t, clientOf(d, proxy.URL), draft.Request{Release: "v2", AllowMissing: true, NoLatest: true}, map[string]string{"CU.vec": other})
		if err != nil || published.Sent != int64(len(other)) || proxy.Heal() > 0 {
			t.Errorf("%d bytes were sent, want %d after a cut: %v", published.Sent, len(other), err)
		}
	})

	t.Run("a discarded candidate leaves no draft to keep its bytes", func(t *testing.T) {
		c := clientOf(d, d.URL)
		proposed := largeVec("proposed")
		_, err := publishFiles(t, c, draft.Request{Release: "v3", AllowMissing: true, Candidate: true, NoLatest: true}, map[string]string{"CU.vec": proposed})
		if err != nil {
			t.Fatal(err)
		}
		if err := c.Discard(t.Context(), "notes", "v3"); err != nil {
			t.Fatal(err)
		}
		if swept, err := c.Sweep(t.Context(), time.Hour); err != nil || swept.Bytes < int64(len(proposed)) {
			t.Errorf("gc removed %+v: %v", swept, err)
		}
	})
}
