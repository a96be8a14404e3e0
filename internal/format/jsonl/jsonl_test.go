package jsonl_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/format/jsonl"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

const rows = `{"id": 1, "text": "a\u00f1o \ud83d\ude00\n\"x\"", "score": 1, "spans": [], "meta": {"a": true}}
{"text": "b", "id": 2, "score": -1.5e3, "spans": [{"at": [1, 2]}], "meta": null, "late": NaN}
`

func inspect(t testing.TB, text string) check.Inspection {
	return checktest.InspectAs(t, jsonl.Name, "a.jsonl", []byte(text))
}

func TestColumnsAndFirstRows(t *testing.T) {
	want := check.Preview{
		Columns: []check.Heading{
			{Name: "id", Type: "int64"}, {Name: "text", Type: "string"}, {Name: "score", Type: "float64"},
			{Name: "spans", Type: "list<{at: list<int64>}>"}, {Name: "meta", Type: "{a: bool}"}, {Name: "late", Type: "null"},
		},
		Rows: [][]string{{"1", "año 😀\n\"x\"", "1", "[]", `{"a": true}`, ""}, {"2", "b", "-1.5e3", `[{"at": [1, 2]}]`, "", "NaN"}},
	}
	for name, text := range map[string]string{
		"clean":       rows,
		"Windows":     "\ufeff" + strings.ReplaceAll(rows, "\n", "\r\n"),
		"CR":          strings.ReplaceAll(rows, "\n", "\r"),
		"empty lines": "\n" + strings.ReplaceAll(rows, "\n", "\n \n"),
		"unended":     strings.TrimSpace(rows),
	} {
		inspection := inspect(t, text)
		got, _ := jsonl.Format.Preview(inspection)
		if diff := cmp.Diff(want, got); diff != "" || inspection.Findings != nil {
			t.Errorf("%s: %v\n%s", name, inspection.Findings, diff)
		}
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		rows + `{"id": 3, "text": "ho`:           "jsonl/truncated: a.jsonl:3",
		rows + "{\"id\": 3\n" + rows:             "jsonl/bad-row: ends within its object",
		rows + "{'id': 3}\n":                     "jsonl/bad-row: byte 2 should be a key in double quotes",
		rows + "{\"id\": 3}{\"id\": 4}\n":        "jsonl/bad-row: more follows",
		rows + "{\"id\": 3, \"id\": 4}\n":        "jsonl/bad-row: stands twice",
		"[\n{\"id\": 1},\n]\n":                   "jsonl/bad-row: give it the format json",
		rows + "{\"text\": \"a\xf1o\"}\n":        "dataset/encoding: a.jsonl:3",
		rows + "{\"id\": \"tres\"}\n":            `jsonl/mixed-types: the column "id"`,
		`{"a": ` + strings.Repeat("[", 1<<20):    "jsonl/bad-row: nested more than 64",
		strings.Repeat("x", dataset.MaxRow+1000): "dataset/past-limit",
	} {
		checktest.ExpectFindings(t, want, inspect(t, text), want)
	}
}

func TestSniff(t *testing.T) {
	if !jsonl.Format.Sniff("train.json", []byte(rows)) || jsonl.Format.Sniff("labels.json", []byte("{\n\"a\": {}\n}\n")) {
		t.Error("a .json file is JSON Lines if its second line starts a second object")
	}
}

// FuzzRows holds the reader to encoding/json.
func FuzzRows(f *testing.F) {
	for line := range strings.Lines(rows) {
		f.Add([]byte(line))
	}
	f.Add([]byte(`{"a": 01, "b": 1.e1, "c": "\ud83d\u12"}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		line = bytes.TrimSpace(line)
		err := jsonl.NewRows(dataset.NewTable(new(check.File))).Add(line, 1)
		valid := json.Valid(line) && line[0] == '{'
		ofPython := bytes.Contains(line, []byte("NaN")) || bytes.Contains(line, []byte("Infinity"))
		if err == nil && !valid && !ofPython {
			t.Fatal("it passed")
		}
		if err != nil && valid && !strings.Contains(err.Error(), "twice") && !strings.Contains(err.Error(), "deep") {
			t.Fatal(err)
		}
		if got := inspect(t, string(line)); got.Findings == nil && !utf8.Valid(line) && line[0] < 0xfe {
			t.Fatal("it passed, and is not UTF-8")
		}
	})
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, jsonl.Format, checktest.Texts{"rows.jsonl": rows})
}
