package release

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release/collection"
)

func regionalSpanish(t testing.TB) *collection.Collection {
	c, err := collection.BuiltIn(collection.Default)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestIgnoreFileAsPeopleSaveIt(t *testing.T) {
	for name, ignore := range map[string]string{
		"plain":          "messages/*.tsv.gz\n",
		"BOM and CRLF":   "\ufeffmessages/*.tsv.gz\r\n",
		"UTF-16":         "\xff\xfem\x00e\x00s\x00s\x00a\x00g\x00e\x00s\x00/\x00M\x00*\x00",
		"with a comment": "# tweet text\n\n/messages/MX.tsv.gz  ",
		"negated":        "MX.tsv.gz\n!voc/MX.tsv.gz\n",
	} {
		dir := t.TempDir()
		for path, text := range map[string]string{
			IgnoreFile: ignore, "messages/MX.tsv.gz": "", "messages/sample/sample-id-MX.tsv.gz": "", "voc/MX.tsv.gz": "", ".cache/MX.tsv.gz": "",
		} {
			_ = os.MkdirAll(filepath.Join(dir, filepath.Dir(path)), 0o755)
			_ = os.WriteFile(filepath.Join(dir, path), []byte(text), 0o644)
		}
		_ = os.Symlink(dir, filepath.Join(dir, "voc", "loop"))
		folder, err := Scan(regionalSpanish(t), dir)
		if err != nil {
			t.Fatal(err)
		}
		var sources []string
		for _, a := range slices.Concat(folder.Artifacts(), folder.Rivals) {
			sources = append(sources, a.Source[len(dir)+1:])
		}
		if want := []string{"messages/sample/sample-id-MX.tsv.gz", "voc/MX.tsv.gz"}; !slices.Equal(sources, want) {
			t.Errorf("%s: got %v, want %v", name, sources, want)
		}
	}
}

func FuzzParseSums(f *testing.F) {
	f.Add(Sums{"voc/MX.tsv.gz": digest.Of(nil), "a b": digest.Of([]byte("a"))}.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		sums, err := ParseSums(data)
		if err != nil {
			return
		}
		if again, err := ParseSums(sums.Bytes()); err != nil || !maps.Equal(sums, again) {
			t.Errorf("written and read again: %v, %v", again, err)
		}
	})
}

func FuzzParseManifest(f *testing.F) {
	for _, path := range []string{"voc/MX.tsv.gz", "../voc/MX.tsv.gz", "/voc/MX.tsv.gz", `..\MX.tsv.gz`} {
		data, _ := json.Marshal(Manifest{Format: FormatVersion, Definition: regionalSpanish(f), Artifacts: []Artifact{
			{Path: path, Cell: collection.Cell{Region: "MX", Kind: "vocabulary"}},
		}})
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ParseManifest(data)
		if err != nil {
			return
		}
		for _, a := range m.Artifacts {
			if !fs.ValidPath(a.Path) || a.Path[0] == '.' {
				t.Errorf("the path %q could leave its folder", a.Path)
			}
		}
	})
}
