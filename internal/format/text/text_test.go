package text_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/text"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

const lines = "Licencia del año\n\nSegunda línea\nTercera\n"

func inspect(t testing.TB, content string) check.Inspection {
	return checktest.InspectAs(t, text.Name, "LICENSE", []byte(content))
}

func TestLinesAreCountedHoweverSaved(t *testing.T) {
	for name, content := range map[string]string{
		"clean":     lines,
		"Windows":   "\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n"),
		"CR":        strings.ReplaceAll(lines, "\n", "\r"),
		"UTF-16":    "\xff\xfea\x00\n\x00b\x00\n\x00\xf1\x00",
		"long line": "a\nb" + strings.Repeat("€", 1<<20) + "\nc",
	} {
		if got := inspect(t, content); got.Findings != nil || release.FactsAs[text.Facts](got.Facts).Lines != 3 {
			t.Errorf("%s: got %s %v", name, got.Facts, got.Findings)
		}
	}
}

func TestFaults(t *testing.T) {
	checktest.ExpectFindings(t, "Latin-1", inspect(t, lines+"a\xf1o\n"), "text/encoding: LICENSE:5")
	checktest.ExpectFindings(t, "zeros", inspect(t, lines+"\x00\x00"), "text/binary")
}

func FuzzText(f *testing.F) {
	f.Add(lines)
	f.Fuzz(func(t *testing.T, content string) {
		content = "Text: " + content
		if got := inspect(t, content); got.Findings == nil && !utf8.ValidString(content) {
			t.Fatal("it passed, and is not UTF-8")
		}
	})
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, text.Format, checktest.Texts{"LICENSE": lines})
}
