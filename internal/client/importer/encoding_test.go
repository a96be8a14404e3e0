package importer

import (
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed"
)

// hostWith serves files, by name, through a proxy.
func hostWith(t *testing.T, files map[string][]byte) *testbed.Proxy {
	return testbed.NewProxy(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		serveBytes(w, r, "1", files[path.Base(r.URL.Path)])
	}))
}

func TestEncodingsLeaveTheFileAsItIs(t *testing.T) {
	t.Parallel()
	vocabulary := testbed.Gzip([]byte("token\toccs\tndocs\tweight\nche\t2\t1\t0.5\n"))
	for name, fault := range map[string]testbed.Fault{
		"packed on the way": testbed.PackReply,
		"stored packed":     testbed.StorePacked,
		"only labelled":     testbed.LabelAsPacked,
		"transcoded":        testbed.Transcode,
	} {
		t.Run(name, func(t *testing.T) {
			proxy := hostWith(t, map[string][]byte{
				"AR.bin": model, "AR.tsv.gz": vocabulary, "page.md": []byte("[a](AR.bin) [b](AR.tsv.gz)\n"),
			})
			proxy.Inject(fault, testbed.Always, nil)
			im := importOf(t, proxy.URL)
			im.Page = proxy.URL + "/page.md"
			for _, im.DryRun = range []bool{true, false} {
				if report := run(t, im); !report.OK {
					t.Fatalf("dry run %v: %+v, %+v", im.DryRun, report.Files[0], report.Files[1])
				}
			}
			expectFile(t, im, "fasttext/AR.bin", model)
			expectFile(t, im, "voc/AR.tsv.gz", vocabulary)
		})
	}
}

func TestAGzipFileThatCameUnpackedIsRefused(t *testing.T) {
	t.Parallel()
	proxy := hostWith(t, map[string][]byte{"AR.tsv.gz": []byte("token\toccs\tndocs\tweight\n")})
	if f := run(t, importOf(t, proxy.URL, "AR.tsv.gz")).Files[0]; f.State != Failed || !strings.Contains(f.Problem, "is not gzip") {
		t.Errorf("got %+v", f)
	}
}

func TestAReplyOfNoLengthIsFetchedUntilTwoAgree(t *testing.T) {
	t.Parallel()
	const whole = 1 << 20
	for name, c := range map[string]struct {
		cuts []int
		want State
	}{
		"cut once":                 {[]int{50_000, whole, whole}, Downloaded},
		"cut alike after it grew":  {[]int{50_000, whole, 50_000, whole}, Downloaded},
		"cut elsewhere every time": {[]int{80_000, 70_000, 60_000, 50_000, 40_000}, Failed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := hostWith(t, map[string][]byte{"A.dat": model})
			for _, after := range c.cuts {
				proxy.Inject(testbed.CutUnsized(after), 1, nil)
			}
			im := importOf(t, proxy.URL, "A.dat")
			im.Collection = plain(t)
			f := run(t, im).Files[0]
			if f.State != c.want {
				t.Fatalf("got %+v", f)
			}
			if c.want == Downloaded {
				expectFile(t, im, "A.dat", model)
			} else if _, err := os.Stat(filepath.Join(im.To, "A.dat")); err == nil || !strings.Contains(f.Problem, "unconfirmed") {
				t.Errorf("got %+v, and the file: %v", f, err)
			}
		})
	}
}

// plain is a collection whose format cannot tell that a file was cut.
func plain(t *testing.T) *collection.Collection {
	c, err := collection.Parse("plain.yaml", []byte(`{name: plain, regions: [{code: A}], kinds: [{name: data, format: bytes, path: "{region}.dat"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return c
}
