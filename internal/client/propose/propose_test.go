package propose

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/format/opaque"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/demo"
)

// outline gives a definition's regions, and then a line for each path.
func outline(c *collection.Collection) []string {
	var codes []string
	for _, region := range c.Regions {
		codes = append(codes, region.Code)
	}
	lines := []string{strings.Join(codes, " ")}
	for _, kind := range c.Kinds {
		for _, form := range kind.Forms() {
			limit := strings.NewReplacer("only []", "", "but []", "").Replace(fmt.Sprint("only ", kind.Regions, " but ", kind.Except))
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(kind.Name, form.Name, kind.Format, form.Path, limit)), " "))
		}
	}
	return lines
}

func fromNames(names ...string) (*Proposal, error) {
	var files []part
	for _, name := range names {
		files = append(files, part{path: name, format: opaque.Format})
	}
	p := new(Proposal)
	return p, p.define(format.All(), &collection.Collection{Name: "test"}, files, nil)
}

func TestNames(t *testing.T) {
	for names, want := range map[string][]string{
		"DZ-train.txt DZ-dev.txt DZ-test.txt":        {"DZ", "txt train bytes {region}-train.txt", "txt dev bytes {region}-dev.txt", "txt test bytes {region}-test.txt"},
		"MX/model.bin AR/model.bin":                  {"AR MX", "model bytes {region}/model.bin"},
		"dz/tagger_dz.pt ma/tagger_ma.pt":            {"DZ MA", "tagger bytes {region}/tagger_{region}.pt"},
		"v/MX.tsv v/NO.tsv.gz v/ALL.tsv v/notes.tsv": {"MX NO ALL", "v bytes v/{region}.tsv.gz", "notes bytes v/notes.tsv"},
		"v/west.tsv v/south.tsv v/new-england.tsv ids-west.tsv ids-new-england.tsv": {
			"new-england south west", "v bytes v/{region}.tsv", "ids bytes ids-{region}.tsv but [south]"},
		"ALL.txt west.txt east.txt":                {"east west ALL", "txt bytes {region}.txt"},
		"TX.txt NY.txt CA.txt":                     {"CA NY TX", "txt bytes {region}.txt"},
		"MX-epoch-1.pt AR-epoch-12.pt":             {"AR MX", "epoch bytes {region}-epoch-{n}.pt"},
		"MX-epoch-1.pt MX-epoch-2.pt":              {"MX", "epoch v1 bytes {region}-epoch-1.pt", "epoch v2 bytes {region}-epoch-2.pt"},
		"model.pt README.md a{1}.txt a.yaml b.yml": {"", "model bytes model.pt", "readme bytes README.md"},
	} {
		p, err := fromNames(strings.Fields(names)...)
		if err != nil {
			t.Fatalf("%s: %v", names, err)
		}
		if diff := cmp.Diff(want, outline(p.Collection)); diff != "" {
			t.Errorf("%s: %s", names, diff)
		}
	}
	if _, err := fromNames("MX/model.bin", "mx/model.bin.gz"); err == nil || !strings.Contains(err.Error(), "MX/model.bin and mx/model.bin.gz") {
		t.Errorf("got %v", err)
	}
}

func TestEachFileFillsItsOwnCell(t *testing.T) {
	name := rapid.StringMatching(`(voc/|MX/|mx/|a\(b/|train/|AR-x/){0,2}((train|test|MX|mx|AR|ALL|id|west|new-england|32d|7|epoch-1|epoch-2|año|R2)[-_. ]?){1,3}(\.tsv|\.TSV\.gz|\.bin|\.card\.md)`)
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(name, 1, 12, cellKey).Draw(t, "names")
		p, err := fromNames(names...)
		if err != nil {
			t.Fatal(err)
		}
		var artifacts []release.Artifact
		for _, name := range names {
			cell, _, ok := p.Collection.Match(name)
			if !ok {
				t.Fatalf("%s fills no cell of\n%s", name, p.YAML)
			}
			artifacts = append(artifacts, release.Artifact{Cell: cell})
		}
		if missing := release.Missing(p.Collection, artifacts); len(missing) > 0 || len(release.ByCell(artifacts)) < len(names) {
			t.Fatalf("missing %v, or two files share a cell of\n%s", missing, p.YAML)
		}
	})
}

// The made-up release comes back as the grid that it was made for.
func TestWholeRelease(t *testing.T) {
	dir := t.TempDir()
	if err := demo.Write(dir, 1); err != nil {
		t.Fatal(err)
	}
	tweets := "id\ttext\n710338394438512641\thola\n"
	if err := os.WriteFile(filepath.Join(dir, "tweets.tsv"), []byte(tweets), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := From(format.All(), dir, "again")
	if err != nil {
		t.Fatal(err)
	}
	original, _ := collection.BuiltIn(collection.Default)
	formats := func(c *collection.Collection) map[string]string {
		folder, err := release.Scan(c, dir)
		if err != nil || !slices.Equal(folder.Ignored, []string{"tweets.tsv"}) || len(release.Missing(c, folder.Artifacts())) > 0 {
			t.Fatalf("%s: %v; ignored %v", c.Name, err, folder.Ignored)
		}
		byPath := map[string]string{}
		for _, a := range folder.Artifacts() {
			byPath[a.Path] = fmt.Sprint(a.Region, " ", c.FormatOf(a.Cell))
			if strings.Contains(a.Path, "-32d") {
				byPath[a.Path] += a.Variant
			}
		}
		return byPath
	}
	if want, got := formats(original), formats(p.Collection); !maps.Equal(want, got) {
		t.Error(cmp.Diff(want, got))
	}
}

func TestPublishedFolder(t *testing.T) {
	p, err := From(format.All(), testbed.Reference(t, "data/regional-spanish"), "")
	if err != nil {
		t.Fatal(err)
	}
	got := outline(p.Collection)
	for _, want := range []string{
		"AR BO BR CA CL CR CU DO EC ES FR GQ GT HN MX NI PA PE SV UY VE",
		"tweet-ids tweet-ids messages/sample/sample-id-{region}.tsv.gz but [GQ]",
		"vocabulary vocabulary voc/{region}.tsv.gz but [AR ES]",
		"emojis emojis emojis.tsv.gz",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
}

func TestOnlyTweetsAreLeftOut(t *testing.T) {
	const ids = "885731294302398322\n885735392687770726\n"
	for name, text := range map[string]string{
		"ids_AR.txt":      ids,
		"neighbours.json": `{"text": ["texto", "mensaje"], "user": ["usuario", "cuenta"]}`,
		"labelled.jsonl":  strings.Repeat(`{"id": 7, "text": "la película fue muy larga y aburrida", "label": "neg"}`+"\n", 9),
		"reviews.csv":     "id,text\n" + strings.Repeat("7,la película fue muy larga y aburrida\n", 9),
	} {
		name = filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := formatOf(format.All(), name); err != nil || (got.Name == sample.Name) != (text == ids) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestFormatsOfTables(t *testing.T) {
	for text, want := range map[string]collection.Format{
		"Tweet ID\n710338394438512641\n":     sample.Name,
		"id,score\n1,0.5\n":                  "csv",
		"city,code\nLa Paz,2\n":              "csv",
		"id,text\n710338394438512641,hola\n": "",
	} {
		name := filepath.Join(t.TempDir(), "mx.csv")
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var got collection.Format
		if found, err := formatOf(format.All(), name); err == nil {
			got = found.Name
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
