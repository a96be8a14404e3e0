package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/ingeotec/acervo/internal/base/gunzip"
)

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	w.Close()
	return b.String()
}

// pairs reads the columns token and count.
func pairs(r io.Reader) (got []string, err error) {
	t := NewReader(r)
	at, err := t.Header("token", "count")
	for err == nil {
		var cells []string
		if cells, err = t.Read(); err == nil {
			got = append(got, cells[at[0]]+"="+cells[at[1]])
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return got, err
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "token\tcount\naño\t1\n\"\"\"\"\t2\n#\t3\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":            clean,
		"gzip":             zipped(clean),
		"two gzip members": zipped(clean[:15]) + zipped(clean[15:]),
		"BOM":              "\ufeff" + clean,
		"UTF-16":           zipped(utf16),
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CRCRLF":           strings.ReplaceAll(clean, "\n", "\r\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no final newline": strings.TrimSpace(clean),
		"commas":           strings.ReplaceAll(clean, "\t", ", "),
		"semicolons":       "sep=;\n" + strings.ReplaceAll(clean, "\t", ";") + ";\n\"\";\"\"\n",
		"aligned":          strings.ReplaceAll(clean, "\t", "   "),
		"title":            "Count of each token, 2019\n\n" + clean,
		"empty rows":       strings.ReplaceAll(clean, "\n", "\n\t\n\n"),
		"empty columns":    strings.ReplaceAll(clean, "\n", "\t\t\n"),
		"case and order":   " Count \tTOKEN\n1\taño\n2\t\"\"\"\"\n3\t#\n",
		"no quoting":       "token\tcount\naño\t1\n\"\t2\n#\t3\n",
		"R":                "\"token\" \"count\"\n\"1\" \"año\" 1\n\"2\" \"\"\"\" 2\n\"3\" \"#\" 3\n",
	} {
		got, err := pairs(iotest.OneByteReader(strings.NewReader(text)))
		if want := []string{"año=1", `"=2`, "#=3"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	sound := zipped("token\tcount\n" + strings.Repeat("el\t1\n", 100))
	for name, c := range map[string]struct {
		text string
		want error
	}{
		"no header":      {"el\t1\n", ErrNoHeader},
		"long line":      {"token\tcount\n" + strings.Repeat("x", MaxLine+1) + "\n", ErrLongLine},
		"long only line": {strings.Repeat("x", 3*MaxLine), ErrLongLine},
		"bomb":           {zipped("token\tcount\n" + strings.Repeat("\n", 16<<20)), gunzip.ErrExpansion},
		"wrong checksum": {sound[:len(sound)-8] + "12345678", gunzip.ErrCorrupt},
		"trailing bytes": {sound + "and then some more", gunzip.ErrCorrupt},
	} {
		if _, err := pairs(strings.NewReader(c.text)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	for size := 2; size < len(sound); size++ {
		if _, err := pairs(strings.NewReader(sound[:size])); !errors.Is(err, gunzip.ErrTruncated) {
			t.Errorf("cut at %d: got %v", size, err)
		}
	}
	disk := errors.New("the disk failed")
	if _, err := pairs(io.MultiReader(strings.NewReader(sound[:20]), iotest.ErrReader(disk))); !errors.Is(err, disk) || errors.Is(err, gunzip.ErrCorrupt) {
		t.Errorf("a failing disk gives %v", err)
	}
}

func TestLinesKeepTheirNumbersAcrossBlocks(t *testing.T) {
	text := "title\ntoken\tcount\n" + strings.Repeat("palabra\t1\n\n", 20000) + "a\t1\t2\n"
	got, err := pairs(strings.NewReader(text))
	if want := "line 40003: the row has 3 cells, and the header 2"; len(got) != 20000 || fmt.Sprint(err) != want {
		t.Errorf("got %d rows and %v, want %s", len(got), err, want)
	}
}

func TestCellsSurviveQuoting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.StringMatching("[añ\"\t,]{0,5}"), 1, 4).Draw(t, "cells")
		var row []byte
		for _, cell := range want {
			row = AppendCell(append(row, '\t'), cell)
		}
		if got := Split(nil, string(row[1:]), '\t'); !slices.Equal(got, want) {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzReader(f *testing.F) {
	f.Add("title\r\ntoken;count\r\n\"a\"\"\" ;1\r\n")
	f.Add(zipped("token\tcount\nel\t1\n"))
	f.Fuzz(func(t *testing.T, text string) {
		whole, _ := pairs(strings.NewReader(text))
		if piecemeal, _ := pairs(iotest.OneByteReader(strings.NewReader(text))); !slices.Equal(whole, piecemeal) {
			t.Errorf("%q at once, %q byte by byte", whole, piecemeal)
		}
	})
}

func TestInt(t *testing.T) {
	for cell, want := range map[string]int64{"325": 325, "325.0": 325, "1e+05": 100000, "2.7E+01": 27, "1.000": 0, "1,000": 0, "2.75e1": 0, "1e99": 0, "": 0} {
		if got, ok := Int(cell); ok != (want != 0) || ok && got != want {
			t.Errorf("%q: got %d, %v", cell, got, ok)
		}
	}
}
