// Package checktest runs the checks on files that a test makes up.
package checktest

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

const smallGrid = `
name: small
tweets: {first_year: 2016, last_year: 2019, utc_offset: -6, pipeline: regional-spanish/1}
regions: [{code: GT}, {code: HN}, {code: ALL}]
kinds:
  - {name: sample, format: tweet-ids, path: "sample-{region}.tsv.gz", except: [ALL]}
  - {name: ids, format: source-ids, path: "ids-{region}.tsv.gz", except: [ALL]}
  - {name: vocabulary, format: vocabulary, path: "{region}.tsv.gz"}
  - {name: emojis, format: emojis, path: emojis.tsv.gz}
  - {name: model, format: fasttext-bin, path: model.bin}
  - {name: packed, format: fasttext-vec, path: model.vec.gz}
  - name: other
    format: bytes
    variants: [{name: text, path: raw.txt.gz}, {name: page, path: page.html}, {name: json, path: a.json}, {name: torch, path: a.pt}]
`

// Texts are files' contents by name.
type Texts map[string]string

// With returns a copy with more files, which replace those of the same name.
func (files Texts) With(more Texts) Texts {
	files = maps.Clone(files)
	maps.Copy(files, more)
	return files
}

// Folder writes the files and matches them to smallGrid, or to the definition among them that is named .grid.yaml.
func (files Texts) Folder(t *testing.T) *check.Folder {
	t.Helper()
	dir := t.TempDir()
	for name, text := range (Texts{".grid.yaml": smallGrid}).With(files) {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c, err := collection.Read(filepath.Join(dir, ".grid.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	folder, err := release.Scan(c, dir)
	if err != nil {
		t.Fatal(err)
	}
	return check.NewFolder(folder, format.All())
}

// Give checks that the files, with partners from base, have one finding for
// each pattern, in which … stands for any text.
func (files Texts) Give(t *testing.T, base check.Source, patterns ...string) {
	t.Helper()
	findings, err := check.Run(t.Context(), files.Folder(t), base)
	if err != nil {
		t.Fatal(err)
	}
	findings = format.All().WithoutEchoes(findings)
	if !slices.EqualFunc(findings, patterns, func(f release.Finding, pattern string) bool {
		return regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(pattern), "…", ".*")).MatchString(f.String())
	}) {
		t.Errorf("got:\n%q\nwant:\n%s", findings, strings.Join(patterns, "\n"))
	}
}

// Gzipped compresses a text.
func Gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	w.Close()
	return b.String()
}

// InspectAs inspects bytes as a file of a format.
func InspectAs(t testing.TB, name collection.Format, path string, data []byte) check.Inspection {
	t.Helper()
	subject := check.Subject{Path: path, Size: int64(len(data)), Format: name}
	inspection, err := format.All().Inspect(subject, bytes.NewReader(data), func() (io.ReaderAt, error) { return bytes.NewReader(data), nil })
	if err != nil {
		t.Fatal(err)
	}
	return inspection
}

// ExpectFindings wants "rule rule…" or "rule…: words in the first one's message".
func ExpectFindings(t *testing.T, name string, inspection check.Inspection, want string) {
	t.Helper()
	ids, words, _ := strings.Cut(want, ": ")
	var got []string
	for _, f := range inspection.Findings {
		got = append(got, f.Rule)
	}
	if !slices.Equal(got, strings.Fields(ids)) || words != "" && !strings.Contains(inspection.Findings[0].String(), words) {
		t.Errorf("%s: got %v, want %s", name, inspection.Findings, want)
	}
}

// Watched counts the files that the rules open.
type Watched struct {
	*check.Folder
	Opened atomic.Int64
}

// Open implements check.Source.
func (w *Watched) Open(ctx context.Context, a release.Artifact) (release.File, error) {
	w.Opened.Add(1)
	return w.Folder.Open(ctx, a)
}
