package csv_test

import (
	"bytes"
	stdcsv "encoding/csv"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/csv"
	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

const rows = "id,text,score,ok\n1,\"año \"\"uno\"\"\",1,True\n2,un disco de 5\" roto,NA,False\n3,\"Hola\" dijo,0.5,\n"

func inspect(t testing.TB, text string) check.Inspection {
	return checktest.InspectAs(t, csv.Name, "a.csv", []byte(text))
}

func TestAsPeopleSaveIt(t *testing.T) {
	want := check.Preview{
		Columns: []check.Heading{{Name: "id", Type: "int64"}, {Name: "text", Type: "string"}, {Name: "score", Type: "float64"}, {Name: "ok", Type: "bool"}},
		Rows:    [][]string{{"1", `año "uno"`, "1", "True"}, {"2", `un disco de 5" roto`, "NA", "False"}, {"3", `"Hola" dijo`, "0.5", ""}},
	}
	with := func(old, replacement string) string { return strings.ReplaceAll(rows, old, replacement) }
	for name, c := range map[string]struct{ text, findings string }{
		"clean":        {text: rows},
		"Windows":      {text: "\ufeff" + with("\n", "\r\n")},
		"CR":           {text: with("\n", "\r")},
		"semicolons":   {text: with(",", ";")},
		"tabs":         {text: with(",", "\t")},
		"spaces":       {text: with(",", " , ")},
		"empty rows":   {text: "\n" + with("\n", "\n,,,\n\n")},
		"empty column": {text: with("\n", ",\n")},
		"ragged":       {text: with(",\n", "\n")},
		"title":        {"Dialectos\n\n" + rows, "csv/first-line"},
		"padded title": {"Dialectos;;;\n" + with(",", ";"), "csv/first-line"},
	} {
		inspection := inspect(t, c.text)
		checktest.ExpectFindings(t, name, inspection, c.findings)
		got, _ := csv.Format.Preview(inspection)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		rows + "4,\"dos\nlíneas\",1,True\n5,a,b,c,d\n": "csv/bad-row: a.csv:7",
		rows + "4,\"ho": "csv/truncated",
		rows + "4,ho":   "csv/truncated: after 2 of this row's 4 cells",
		rows + "4,\"suelta,1,True\n5,di \"x\",1,True\n": "csv/bad-row: does not close",
		rows + "4,a\xf1o,1,True\n":                      "dataset/encoding: a.csv:5",
		rows + "4,a\x00,1,True\n":                       "dataset/encoding: a zero byte",
		"Text,,Scores,\n" + rows:                        "csv/first-line: column 4 has a value here but no name",
		"a,b,a\n1,2,3\n":                                "csv/header: columns 1 and 3",
		",,\n\n":                                        "csv/header",
		"hola,1\nadiós,0\n":                             "csv/first-line",
		"country,2019,2020\nMX,1,2\n":                   "",
		",0,1\n0,5,6\n":                                 "",
		"text\nuno\n\"dos, tres\"\ncuatro; cinco\n":     "",
	} {
		checktest.ExpectFindings(t, text, inspect(t, text), want)
	}
}

// Other tools will read them as rows, and the facts say what those get.
func TestUnitsAndTotalsAreRows(t *testing.T) {
	got := release.FactsAs[dataset.Facts](inspect(t, "region,size\n,MB\nMX,3\nES,4\nTotal,7\n").Facts)
	if got.Rows != 4 || got.Columns[1].Type != dataset.String {
		t.Errorf("got %+v", got)
	}
}

// FuzzCSV wants the cells that encoding/csv wrote to come back, and no text to cause a panic.
func FuzzCSV(f *testing.F) {
	f.Add(rows, "\"")
	f.Add("a;b", "x\ny")
	f.Fuzz(func(t *testing.T, first, second string) {
		inspect(t, first)
		if !utf8.ValidString(first+second) || strings.Contains(first+second, "\x00") {
			return
		}
		records := [][]string{{"a", "b", "c"}, {"x", first, second}, {"y", second, first}}
		var text bytes.Buffer
		if err := stdcsv.NewWriter(&text).WriteAll(records); err != nil {
			t.Fatal(err)
		}
		got := inspect(t, text.String())
		if facts := release.FactsAs[dataset.Facts](got.Facts); facts.Rows != 2 || len(facts.Columns) != 3 {
			t.Fatal(fmt.Sprintf("%q:", text.String()), got.Facts, got.Findings)
		}
	})
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, csv.Format, checktest.Texts{"rows.csv": rows})
}
