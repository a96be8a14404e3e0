package token

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// The expected tokens are those of the original Julia program.
func TestGolden(t *testing.T) {
	data, err := os.ReadFile("testdata/golden.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	cases := 0
	for line := range bytes.Lines(data) {
		var want struct {
			Text   string
			Tokens []string
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		if got := Split(want.Text); !slices.Equal(got, want.Tokens) {
			t.Errorf("Split(%+q)\n got %+q\nwant %+q", want.Text, got, want.Tokens)
		}
		cases++
	}
	if cases != 1500 {
		t.Errorf("read %d cases, want 1500", cases)
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("@uno_dos, ¿¿qué?!?! jajaja HTTP://x -3.5 &amp;lt; 👍🏽 각 \xff")
	var reused Tokenizer
	f.Fuzz(func(t *testing.T, text string) {
		line := reused.Line(reused.Rewrite([]byte(text)))
		if !utf8.Valid(line) || bytes.ContainsAny(line, "\t\r\n") {
			t.Errorf("the line %+q would break a table", line)
		}
		if got, want := string(bytes.Join(slices.Collect(In(line)), []byte{' '})), strings.Join(Split(text), " "); got != want {
			t.Errorf("a used Tokenizer gives %+q, a new one %+q", got, want)
		}
	})
}
