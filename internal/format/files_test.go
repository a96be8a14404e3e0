package format_test

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/format/opaque"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func TestThePublishedFiles(t *testing.T) {
	dir := testbed.Reference(t, "data/regional-spanish")
	c, _ := collection.BuiltIn(collection.Default)
	scanned, err := release.Scan(c, dir)
	if err != nil {
		t.Fatal(err)
	}
	folder := check.NewFolder(scanned, format.All())
	if err := folder.InspectAll(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	result, err := check.Judge(t.Context(), folder, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range result.Findings {
		if f.Rule != "sample/duplicate-id" {
			t.Error(f)
		}
	}

	facts, err := os.ReadFile(filepath.Join(dir, "facts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	cells, got := release.ByCell(result.Artifacts), "region\twords\toccurrences\tdocuments\tids\tduplicates\n"
	for _, a := range release.OfFormat(folder, vocabulary.Name) {
		ids := release.FactsAs[sample.Facts](cells[collection.Cell{Region: a.Region, Kind: "sample"}].Facts)
		words := release.FactsAs[vocabulary.Facts](a.Facts)
		got += fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\n", a.Region, words.Words, words.Occurrences, words.Documents, ids.IDs, *cmp.Or(ids.Duplicates, new(int64)))
	}
	if got != string(facts) {
		t.Errorf("got:\n%swant:\n%s", got, facts)
	}
}

func TestImpostors(t *testing.T) {
	const pointer = "version https://git-lfs.github.com/spec/v1\r\noid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\r\nsize 12345\r\n"
	for text, want := range map[string]string{
		"":      "[file/empty]",
		pointer: "to sha256:4d7a…2393, of 12345 bytes…[file/lfs-pointer]",
		"\ufeff\n<!DOCTYPE HTML>\n<title>\n Log in &amp; retry</title>":     `titled "Log in & retry"…[file/web-page]`,
		"<!-- proxy --><html><body>502":                                     "[file/web-page]",
		`<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>`:        "[file/server-error]",
		`{"error": "Invalid credentials"}`:                                  "[file/server-error]",
		"404: Not Found":                                                    "[file/server-error]",
		"Entry not found\n":                                                 "[file/server-error]",
		"\x80\x04\x95\x05\x00\x00\x00\x00\x00\x00\x00\x8c\x01a\x94\x2e\x00": "[file/pickle]",
	} {
		for _, name := range []string{"GT.tsv.gz", "sample-GT.tsv", "model.bin", "raw.txt.gz"} {
			checktest.Texts{name: text}.Give(t, nil, want)
		}
		checktest.Texts{"GT.tsv.gz": checktest.Gzipped(text)}.Give(t, nil, want)
	}
	checktest.Texts{"page.html": "<html>", "a.json": `{"error": 0.1}`, "a.pt": "PK\x03\x04", "raw.txt.gz": checktest.Gzipped("salam")}.Give(t, nil)
	checktest.Texts{"map.geojson": `{"type": "Point"}`, "demo.ipynb": `{"cells": []}`, "A.JSON": `{"a": 1}`, "INDEX.HTM": "<html>"}.Give(t, nil)
}

func TestCompression(t *testing.T) {
	const list = "id\n710338394438512641\n"
	for name, text := range map[string]string{
		"sample-GT.tsv.gz": list,
		"sample-GT.tsv":    checktest.Gzipped(list),
		"sample-HN.tsv.gz": checktest.Gzipped(checktest.Gzipped(list)),
		"GT.tsv.gz":        "\x28\xb5\x2f\xfd....",
		"GT.tsv":           "PK\x03\x04....",
		"model.bin":        checktest.Gzipped("a model"),
		"raw.txt.gz":       "salam",
	} {
		checktest.Texts{name: text}.Give(t, nil, "[file/wrong-compression]")
	}
	checktest.Texts{"model.vec.gz": checktest.Gzipped("1 1\na 1\n")}.Give(t, nil, "[file/not-inspected]")
	checktest.Texts{"GT.tsv.gz": checktest.Gzipped(strings.Repeat("\n", 12<<20))}.Give(t, nil, "100 times…[file/past-limit]")
	checktest.Texts{"sample-GT.tsv": list + strings.Repeat("7", table.MaxLine+1)}.Give(t, nil, ":3: error: a line is longer…[file/past-limit]")
}

func TestEveryDamageToAGzipStreamIsOneFinding(t *testing.T) {
	sound := checktest.Gzipped(checktest.IDList(checktest.MadeUpIDs(1, 20)))
	for _, name := range []collection.Format{sample.Name, vocabulary.Name, opaque.Name} {
		for i := 10; i < len(sound); i++ { // past the header, of which most is not checked
			for _, text := range []string{sound[:i], sound[:i] + string([]byte{^sound[i]}) + sound[i+1:]} {
				got, err := format.All().Inspect(check.Subject{Path: "a.gz", Format: name}, strings.NewReader(text), nil)
				if err != nil || len(format.All().WithoutUnread(got.Findings)) != 1 || got.Findings[0].Rule != "file/broken-gzip" || got.Sketch != nil {
					t.Fatalf("%s, damaged at %d: %v, %v", name, i, got.Findings, err)
				}
			}
		}
	}
}

func TestANearMissKeepsItsCompression(t *testing.T) {
	findings := check.Names(checktest.Texts{"GT.csv": "a", "HN.csv.gz": "b", "a.pt": "c"}.Folder(t).Folder)
	if len(findings) != 2 || !strings.Contains(findings[0].Message, "named GT.tsv;") || !strings.Contains(findings[1].Message, "named HN.tsv.gz;") {
		t.Error(findings)
	}
}

func TestSameBytesInTwoCells(t *testing.T) {
	checktest.Texts{"page.html": "one", "a.json": "one", "a.pt": "two"}.Give(t, nil, "a.json: error: it has the same bytes as page.html")
	base := checktest.Texts{"a.json": "one", "a.pt": "one"}.Folder(t)
	checktest.Texts{"page.html": "one"}.Give(t, base, "page.html: error: …[file/same-bytes]")
	checktest.Texts{"page.html": "two"}.Give(t, base)
}
