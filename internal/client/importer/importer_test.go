package importer

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render/gitdoc"
	"github.com/ingeotec/acervo/internal/testbed"
)

var model = func() []byte {
	data := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}()

func serveBytes(w http.ResponseWriter, r *http.Request, version string, data []byte) {
	w.Header().Set("ETag", `"`+version+`"`)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func spanish(t testing.TB) *collection.Collection {
	c, err := collection.BuiltIn(collection.Default)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// importOf returns the import of a page that links the named files under base.
func importOf(t *testing.T, base string, names ...string) *Import {
	dir, text := t.TempDir(), ""
	for _, name := range names {
		text += fmt.Sprintf("[file](%s/%s)\n", base, name)
	}
	im := &Import{Formats: format.All(), Collection: spanish(t), Page: filepath.Join(dir, "page.md"), To: filepath.Join(dir, "out")}
	if err := os.WriteFile(im.Page, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return im
}

func run(t *testing.T, im *Import) *Report {
	t.Helper()
	report, err := im.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func expectFile(t *testing.T, im *Import, path string, want []byte) {
	t.Helper()
	if got, _ := os.ReadFile(filepath.Join(im.To, path)); !bytes.Equal(got, want) {
		t.Errorf("%s has %d bytes, which are not the %d wanted", path, len(got), len(want))
	}
}

func TestEveryBadLinkIsReported(t *testing.T) {
	t.Parallel()
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = fmt.Fprintf(zip, "token\toccs\tndocs\tweight\n%x", model)
	_ = zip.Close()
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch path.Base(r.URL.Path) {
		case "AR.bin":
			serveBytes(w, r, "1", model)
		case "AR.tsv.gz":
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(packed.Bytes())
		case "BO.bin":
			_, _ = io.WriteString(w, "<!DOCTYPE html><title>Sign in</title>")
		case "BR.bin":
			w.Header().Set("Content-Length", "100000")
			_, _ = w.Write(model[:50_000])
		case "BR.tsv.gz":
			_, _ = w.Write(packed.Bytes()[:50_000])
		case "CA.bin":
		default:
			http.NotFound(w, r)
		}
	})
	im := importOf(t, base, "AR.bin", "AR.tsv.gz", "BO.bin", "BR.bin", "BR.tsv.gz", "CA.bin", "CL.bin", "notebook.ipynb")
	want := map[string]string{"BO.bin": `web page titled "Sign in"`, "CA.bin": "empty", "CL.bin": "404 Not Found"}
	for _, im.DryRun = range []bool{true, false} {
		report := run(t, im)
		for _, f := range report.Files {
			if words := want[path.Base(f.Path)]; (words == "") != (f.State != Failed) || !strings.Contains(f.Problem, words) {
				t.Errorf("%s: %s %q, want %q", f.Path, f.State, f.Problem, words)
			}
		}
		if _, err := os.Stat(im.To); report.OK || report.Ignored != 1 || (err != nil) != im.DryRun {
			t.Errorf("dry run %v: %+v, %v", im.DryRun, report, err)
		}
		want["BR.bin"], want["BR.tsv.gz"] = "cut short", "cut short"
	}
	expectFile(t, im, "voc/AR.tsv.gz", packed.Bytes())
	if folder, _ := release.Scan(im.Collection, im.To); len(folder.Artifacts()) != 2 {
		t.Errorf("the folder holds %v", folder.Artifacts())
	}
}

func TestDownloadsResume(t *testing.T) {
	defer func(was time.Duration) { patience = was }(patience)
	patience = time.Second
	proxy := testbed.NewProxy(t, serve(t, func(w http.ResponseWriter, r *http.Request) { serveBytes(w, r, "1", model) }))
	proxy.Inject(testbed.StallReply, 1, nil)
	proxy.Inject(testbed.Status(http.StatusBadGateway), 1, nil)
	proxy.Inject(testbed.CutReply, maxTries, nil)
	var whole atomic.Int64
	proxy.Inject(nil, 1, func(r *http.Request) bool {
		if r.Header.Get("Range") == "" {
			whole.Add(1)
		}
		return false
	})
	im := importOf(t, proxy.URL, "MX.bin")
	run(t, im)
	expectFile(t, im, "fasttext/MX.bin", model)
	if whole.Load() > 0 {
		t.Error("the file was fetched from its start again")
	}
	requests := proxy.Requests.Load()
	if state := run(t, im).Files[0].State; state != Kept || proxy.Requests.Load() != requests {
		t.Errorf("the second run left it %s", state)
	}
}

func TestAChangedFileIsNotSpliced(t *testing.T) {
	t.Parallel()
	for _, honoursIfRange := range []bool{true, false} {
		ctx, interrupt := context.WithCancel(t.Context())
		var im *Import
		im = importOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch _, err := os.Stat(filepath.Join(im.To, workDir, "MX.bin.part")); {
			case err != nil:
				w.Header().Set("ETag", `"1"`)
				w.Header().Set("Content-Length", "100000")
				_, _ = w.Write(model[50_000:])
			case ctx.Err() == nil:
				interrupt()
				<-r.Context().Done()
			case !honoursIfRange:
				r.Header.Del("If-Range")
				fallthrough
			default:
				serveBytes(w, r, "2", model)
			}
		}), "MX.bin")
		if _, err := im.Run(ctx); err == nil {
			t.Fatal("the first run was not interrupted")
		}
		run(t, im)
		expectFile(t, im, "fasttext/MX.bin", model)
	}
}

func manyNames(t *testing.T) (names []string) {
	for _, region := range spanish(t).Regions {
		names = append(names, region.Code+".bin")
	}
	return names
}

func TestPoliteness(t *testing.T) {
	t.Parallel()
	var open, requests atomic.Int64
	full := make(chan struct{})
	start := time.Now()
	report := run(t, importOf(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		n := requests.Add(1)
		if open.Add(1) > connectionsPerHost {
			t.Error("too many requests at once")
		}
		if n == connectionsPerHost {
			close(full)
		}
		<-full
		open.Add(-1)
		if n <= connectionsPerHost {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		if time.Since(start) < time.Second {
			t.Error("Retry-After was not honoured")
		}
		serveBytes(w, r, "1", model)
	}), manyNames(t)...))
	if !report.OK {
		t.Errorf("got %+v", report)
	}
}

func TestAHostThatIsDownIsNotAskedForEachLink(t *testing.T) {
	t.Parallel()
	var requests atomic.Int64
	report := run(t, importOf(t, serve(t, func(http.ResponseWriter, *http.Request) {
		requests.Add(1)
		panic(http.ErrAbortHandler)
	}), manyNames(t)...))
	if len(report.Missing) != len(spanish(t).Required()) || requests.Load() > maxSilences+connectionsPerHost {
		t.Errorf("%d requests left %d cells empty", requests.Load(), len(report.Missing))
	}
}

func TestOriginFollowsTheBytes(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) { serveBytes(w, r, "1", model) })
	im := importOf(t, "http://ana:secret@old.invalid/~a", "mx.BIN?token=secret", "PE.bin")
	rewrite, err := ParseRewrite("old.invalid=" + base)
	im.Rewrites = []Rewrite{rewrite}
	run(t, im)
	if err != nil || os.WriteFile(filepath.Join(im.To, "fasttext/PE.bin"), make([]byte, len(model)), 0o644) != nil {
		t.Fatal(err)
	}
	scanned, _ := release.Scan(im.Collection, im.To)
	folder := check.NewFolder(scanned, format.All())
	if err := folder.InspectAll(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	if got := folder.Artifacts(); got[0].Origin != "http://old.invalid/~a/mx.BIN" || got[1].Origin != "" {
		t.Errorf("origins %q and %q", got[0].Origin, got[1].Origin)
	}
}

func TestAPageOnTheWebLeadsToNoLocalFile(t *testing.T) {
	private := filepath.Join(t.TempDir(), "MX.bin")
	_ = os.WriteFile(private, model, 0o644)
	im := importOf(t, "")
	im.Page = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/site/models/PE.bin" {
			serveBytes(w, r, "1", model)
			return
		}
		fmt.Fprintf(w, "<html><body>\n\n      <a href='file://%s'>MX</a> <a href=models/PE.bin>PE</a>", private)
	}) + "/site/"
	run(t, im)
	expectFile(t, im, "fasttext/MX.bin", nil)
	expectFile(t, im, "fasttext/PE.bin", model)
}

func TestRewrites(t *testing.T) {
	dir := t.TempDir()
	var rewrites []Rewrite
	for _, text := range []string{"https://Old.invalid/~a/=" + dir, "old.invalid=http://new.invalid/x"} {
		rewrite, err := ParseRewrite(text)
		if err != nil {
			t.Fatal(err)
		}
		rewrites = append(rewrites, rewrite)
	}
	for link, want := range map[string]string{
		"http://old.invalid/%7Ea/m/MX.bin":        "file://" + dir + "/m/MX.bin",
		"http://old.invalid/~ab/MX.bin?raw=1":     "http://new.invalid/x/~ab/MX.bin?raw=1",
		"http://old.invalid/~a/%2E%2E/etc/MX.bin": "http://new.invalid/x/etc/MX.bin",
		"http://old.invalid.example/MX.bin":       "<nil>",
	} {
		parsed, _ := url.Parse(link)
		if _, moved := apply(rewrites, parsed); fmt.Sprint(moved) != want {
			t.Errorf("%s became %s, want %s", link, moved, want)
		}
	}
}

func figuresIn(t testing.TB, text string) (string, *Report) {
	contents, _ := gitdoc.Read([]byte(text))
	var report Report
	var written strings.Builder
	_ = declared(spanish(t), contents.Tables, &report).Write(&written)
	return strings.Join(strings.Fields(written.String()), ""), &report
}

func TestFiguresAsPeopleTypeThem(t *testing.T) {
	const want = `{"regions":{"MX":{"users":1517000,"tweets":8930,"basis":"declared"}}}`
	for _, table := range []string{
		"| country | code | number of users | number of tweets |\n|-|-|-|-|\n| Mexico | MX | 1,517K | 8.93K |\n | | | |\n",
		"País | Usuarios | Número de tuits | Tokens\r\n-|-|-|-\r\nMéxico | 1.517K | 8,93 k | -\r\n",
		"Pai\u0301s | users | tweets\r-|-|-\rMe\u0301xico | 1517000 | 8930\r",
		"| **CC** | # users | #tweets |\n|-|-|-|\n| `mx` | 1.517.000 | 8.930 |\n",
		"<table><tr><td>code<td>users<td>tweets<tr><td>MX<td>1\u00a0517\u00a0000<td>8930</table>",
	} {
		if got, report := figuresIn(t, table); got != want || len(report.Notes) > 0 {
			t.Errorf("%q gave %s %q", table, got, report.Notes)
		}
	}
	_, report := figuresIn(t, "code|users|tweets\n-|-|-\nMX|5|many\nXX|1|1\nMX|1|1\nPE|6|1\nTotal|12|1\n")
	for i, words := range []string{`"many" for MX's tweets`, `"XX" names no region`, "second row for MX", "typed as 12, but its rows add up to 11"} {
		if len(report.Notes) != 4 || !strings.Contains(report.Notes[i], words) {
			t.Errorf("no %q in %q", words, report.Notes)
		}
	}
}

func FuzzFigures(f *testing.F) {
	f.Add("code|users|tweets\n-|-|-\nMX|1,517K|8.93M\nTotal|2M|")
	f.Fuzz(func(t *testing.T, text string) {
		if written, _ := figuresIn(t, text); strings.Contains(written, ":-") {
			t.Errorf("a negative figure in %s", written)
		}
	})
}
