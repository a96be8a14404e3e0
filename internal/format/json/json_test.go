package json_test

import (
	stdjson "encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/format/json"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

const labels = `{"names": ["no", "sí"], "rows": [{"a": 1}, {"a": {"b": []}}], "n": 2}` + "\n"

func inspect(t testing.TB, text string) check.Inspection {
	return checktest.InspectAs(t, json.Name, "a.json", []byte(text))
}

func TestEntries(t *testing.T) {
	for text, want := range map[string]int64{labels: 3, "\ufeff" + labels: 3, `[{"a": 1}, [2, 3]]`: 2, "[]": 0, "7": 0} {
		if got := inspect(t, text); got.Findings != nil || release.FactsAs[json.Facts](got.Facts).Entries != want {
			t.Errorf("%s: got %s %v", text, got.Facts, got.Findings)
		}
	}
}

func TestPythonsNumbersAreReadWhereverABufferEnds(t *testing.T) {
	const record = `{"loss": NaN, "best": -Infinity, "note": "a \"NaN\" \\"}, Infinity, `
	got := inspect(t, "["+strings.Repeat(record, 5000)+"NaN]")
	if got.Findings != nil || release.FactsAs[json.Facts](got.Facts).Entries != 10_001 {
		t.Errorf("got %s %v", got.Facts, got.Findings)
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		labels[:30]:      "json/truncated",
		labels + labels:  "json/syntax: give it the format jsonl",
		`{"a": 1, b: 2}`: "json/syntax: at byte 10",
		"[1Infinity]":    "json/syntax: at byte 4",
		"[" + strings.Repeat("1,\n", 9000) + "{\"a\":\n\nx}\n\n]": "json/syntax: a.json:9003",
		"[\"a\xf1o\"]":              "dataset/encoding",
		strings.Repeat("[", 20_000): "json/syntax: depth",
		`["` + strings.Repeat("x", 2*dataset.MaxRow+1000): "dataset/past-limit",
	} {
		checktest.ExpectFindings(t, want, inspect(t, text), want)
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(labels)
	f.Fuzz(func(t *testing.T, text string) {
		got := inspect(t, text)
		valid := stdjson.Valid([]byte(strings.TrimPrefix(text, "\ufeff")))
		pythons := strings.Contains(text, "NaN") || strings.Contains(text, "Infinity")
		if utf8.ValidString(text) && (valid || !pythons) && valid != (got.Facts != nil) {
			t.Fatalf("valid is %v, but got %v", valid, got.Findings)
		}
	})
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, json.Format, checktest.Texts{"labels.json": labels})
}
