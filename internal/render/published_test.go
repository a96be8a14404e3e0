package render

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed"
)

var rewriteGolden = flag.Bool("rewrite", false, "rewrite testdata/published.txtar")

// twoReleases returns v2 and its parent, which was yanked. CU's vocabulary was withdrawn.
func twoReleases(t *testing.T) (Published, *release.Manifest) {
	c, err := collection.BuiltIn(collection.Default)
	if err != nil {
		t.Fatal(err)
	}
	artifact := func(path, data string, facts release.Facts) release.Artifact {
		cell, _ := release.CellOf(c, path)
		return release.Artifact{Path: path, Cell: cell, Ref: digest.RefOf([]byte(data)), Facts: facts}
	}
	accuracy := func(value float64) release.Facts {
		return release.NewFacts(card.Facts{Metrics: []release.Metric{{Task: "text-classification", Dataset: "Emoji-15", Type: "accuracy", Value: value}}})
	}
	day := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	v1 := &release.Manifest{Collection: c.Name, Release: "v1", Published: day, Definition: c, Artifacts: []release.Artifact{
		artifact("fasttext/MX-8d.card.md", "card 1", accuracy(0.5)),
		artifact("voc/GT.tsv.gz", "GT", release.Facts{}),
		artifact("voc/MX.tsv.gz", "MX", release.NewFacts(vocabulary.Facts{Words: 1000, Documents: 9000})),
	}}
	v2 := &release.Manifest{Collection: c.Name, Release: "v2", Parent: "v1", Published: day.AddDate(0, 1, 0), Definition: c, Artifacts: []release.Artifact{
		artifact("fasttext/MX-32d.bin", "bin", release.NewFacts(fasttext.Facts{Words: 1201, Dim: 32, Training: &fasttext.Training{
			Model: "skipgram", Loss: "ns", Epochs: 5, Window: 5, MinCount: 5, Negatives: 5, WordNgrams: 1, Buckets: 2e6, MinN: 3, MaxN: 6, Sampling: 1e-4, Tokens: 70000}})),
		artifact("fasttext/MX-32d.vec", "vec", release.NewFacts(fasttext.Facts{Words: 1201, Dim: 32})),
		artifact("fasttext/MX-8d.card.md", "card 2", accuracy(0.4)),
		artifact("voc/CU.tsv.gz", "CU", release.Facts{}),
		artifact("voc/MX.tsv.gz", "MX again", release.NewFacts(vocabulary.Facts{Words: 1200, Documents: 9000})),
	}}
	v2.Waivers = []release.Waiver{{Rule: "gate/metric", Path: "fasttext/MX-8d.card.md", Reason: "a harder test set"}}
	v2.Findings = []release.Finding{{Rule: "gate/metric", Path: "fasttext/MX-8d.card.md", Message: "accuracy fell"}}
	withdrawal := release.Withdrawal{Digest: digest.Of([]byte("CU")), Reason: "names a person", Time: day.AddDate(0, 2, 0)}
	index := &release.Index{Collection: c.Name, Updated: v2.Published, Withdrawals: []release.Withdrawal{withdrawal}, Releases: []release.Entry{
		{Name: "v1", Published: v1.Published, Artifacts: 3, Size: 10, Sums: digest.Of([]byte("1")), Yank: &release.Yank{Reason: "GT <was> wrong", Time: v2.Published}},
		{Name: "v2", Published: v2.Published, Artifacts: 5, Size: 22, Sums: digest.Of([]byte("2"))},
	}}
	index.Aliases = map[string]string{release.Latest: "v2"}
	return Published{Manifest: v2, Index: index, Base: "https://models.example.org", Formats: format.All()}, v1
}

func documentsOf(t *testing.T, p Published, parent *release.Manifest) map[string][]byte {
	must := func(data []byte, err error) []byte {
		if err != nil {
			t.Fatal(err)
		}
		return append(bytes.TrimSuffix(data, []byte("\n")), '\n')
	}
	stats := &corpusstats.Stats{Regions: map[string]corpusstats.Figures{"MX": {Tweets: new(int64(115_530_000)), Basis: corpusstats.Declared}}}
	return map[string][]byte{
		"README.md": must(Readme(p.Manifest, parent)), "card.md": must(p.Card(p.Artifacts[1], stats)),
		"citation.bib": []byte(p.BibTeX()), "CITATION.cff": must(p.CFF()), "schema.json": must(p.SchemaOrg()),
		"croissant.json": must(p.Croissant()), "registry.txt": p.Pooch(),
		"feed.xml": must(Feed(p.Index, []Standing{p.Standing(), StandingOf(p.Index, "v1", nil)}, nil, p.Base, p.Language)),
	}
}

func TestPublishedDocuments(t *testing.T) {
	const name = "testdata/published.txtar"
	p, parent := twoReleases(t)
	documents := documentsOf(t, p, parent)
	golden, err := txtar.ParseFile(name)
	if err != nil || len(golden.Files) != len(documents) {
		t.Fatalf("%s does not list each document: %v", name, err)
	}
	for i, file := range golden.Files {
		if diff := cmp.Diff(string(file.Data), string(documents[file.Name])); diff != "" && !*rewriteGolden {
			t.Errorf("%s:\n%s", file.Name, diff)
		}
		golden.Files[i].Data = documents[file.Name]
	}
	if *rewriteGolden {
		if err := os.WriteFile(name, txtar.Format(golden), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestGeneratedCardsPassTheRules(t *testing.T) {
	p, parent := twoReleases(t)
	bare, _ := p.Card(release.Artifact{Path: "bilma/bilma_small_ALL_epoch-1.h5", Cell: collection.Cell{Region: "ALL", Kind: "bilma"}}, nil)
	documents := documentsOf(t, p, parent)
	for _, data := range [][]byte{documents["README.md"], documents["card.md"], bare} {
		if parsed, err := card.Parse(data); err != nil || len(parsed.Flaws) > 0 {
			t.Errorf("%v, %+v in:\n%s", err, parsed, data)
		}
	}
}

func TestGeneratedCardsGiveTheFactsOfWeights(t *testing.T) {
	facts := release.Facts(`{"library": "peft", "architecture": "BertModel", "base_model": "beto", "parameters": 1200, "tensors": 7}`)
	for name, rows := range map[collection.Format][]string{
		"safetensors":  {"parameters 1,200", "tensors 7"},
		"transformers": {"library peft", "architecture BertModel", "base model beto", "parameters 1,200", "tensors 7"},
	} {
		p, _ := twoReleases(t)
		p.Definition = &collection.Collection{Name: "lab", Kinds: []collection.Kind{{Name: "model", Format: name, Path: "model.safetensors"}}}
		text, err := p.Card(release.Artifact{Path: "model.safetensors", Cell: collection.Cell{Kind: "model"}, Facts: facts}, nil)
		cells := strings.Join(strings.Fields(strings.ReplaceAll(string(text), "|", " ")), " ")
		if err != nil || !strings.Contains(cells, strings.Join(rows, " ")) {
			t.Errorf("%s: %v, want %q in:\n%s", name, err, rows, text)
		}
	}
}

func TestTypedWordsStayText(t *testing.T) {
	const typed = "1. <em>a</em> *b* [c](d) } {{ e }} {% f %} | \\g\n# h\n```"
	p, parent := twoReleases(t)
	c := p.Definition
	c.Title, c.Description, c.Citation.Title, c.Citation.Key, c.Citation.Authors = typed, typed, typed, typed, []string{typed}
	p.Waivers[0].Reason = typed
	documents := documentsOf(t, p, parent)
	for _, name := range []string{"README.md", "card.md"} {
		var html strings.Builder
		_ = goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(documents[name], &html)
		for _, markup := range []string{"<ol>", "<em>", "raw HTML", `href="d"`, "<h1>h"} {
			if strings.Contains(html.String(), markup) {
				t.Errorf("%s has %s", name, markup)
			}
		}
		if bytes.Contains(documents[name], []byte("{{")) || bytes.Contains(documents[name], []byte("{%")) {
			t.Errorf("%s has a Liquid tag", name)
		}
	}
	if bib := p.BibTeX(); strings.Count(bib, "{") != strings.Count(bib, "}") || strings.Contains(bib, `\g`) {
		t.Errorf("BibTeX cannot read:\n%s", bib)
	}
	if bytes.ContainsRune(documents["schema.json"], '<') {
		t.Error("schema.json could end its script element")
	}
}

func TestSnippetsRun(t *testing.T) {
	python := testbed.Tool(t, "python")
	bin, vec := fasttext.Build([]fasttext.Word{{Text: "hola", Count: 9, Vector: []float32{1, 2}}})
	p, _ := twoReleases(t)
	p.Definition = &collection.Collection{Kinds: []collection.Kind{
		{Name: "bin", Format: fasttext.BinName}, {Name: "vec", Format: fasttext.VecName},
		{Name: "voc", Format: vocabulary.Name}, {Name: "ids", Format: sample.Name},
	}}
	files := []struct{ kind, data, check string }{
		{"bin", string(bin), `list(vectors["hola"]) == [1, 2]`},
		{"vec", string(vec), `list(vectors["hola"]) == [1, 2]`},
		{"voc", "token\toccs\nnull\t5\n", `table.token[0] == "null"`},
		{"ids", "id\n1111111111111111111\n", `table.id[0] == "1111111111111111111"`},
	}
	dir := t.TempDir()
	folder := filepath.Join(dir, p.Folder(), "año 1")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		t.Fatal(err)
	}
	var load []string
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(folder, "MX+."+file.kind), []byte(file.data), 0o644); err != nil {
			t.Fatal(err)
		}
		loads := p.Loads(release.Artifact{Path: "año 1/MX+." + file.kind, Cell: collection.Cell{Kind: file.kind}})
		load = append(load, loads[len(loads)-1].Code, "assert "+file.check)
	}
	cmd := exec.Command(python, "-c", strings.Join(load, "\n"))
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

func TestAFeedHoldsOnlyTheNewestReleases(t *testing.T) {
	index := &release.Index{Collection: "c"}
	var releases []Standing
	for i := range 1000 {
		releases = append(releases, Standing{Collection: "c", Entry: release.Entry{Name: fmt.Sprint("r", 999-i)}})
	}
	data, err := Feed(index, releases, nil, "", Language{})
	var feed atomFeed
	if err := errors.Join(err, xml.Unmarshal(data, &feed)); err != nil {
		t.Fatal(err)
	}
	if len(feed.Entries) != 30 || feed.Entries[0].Title != "c r999" || feed.Entries[29].Title != "c r970" {
		t.Errorf("the feed is\n%.2000s", data)
	}
}
