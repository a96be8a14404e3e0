package fasttext

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/testbed"
)

func vecOf(t *testing.T, m *Model) string {
	t.Helper()
	var vec strings.Builder
	must(t, m.WriteVec(t.Context(), &vec))
	return vec.String()
}

func gather(t *testing.T, m *Model) *Model {
	t.Helper()
	scratch, err := os.Create(filepath.Join(t.TempDir(), "rows"))
	must(t, err)
	t.Cleanup(func() { scratch.Close() })
	local, err := m.Gather(t.Context(), scratch)
	must(t, err)
	return local
}

func TestSelectedWordsHaveFastTextsDigits(t *testing.T) {
	const asked = "nube año zzz Nube ñandú a </s> 😀 漢字 san\u00a0josé an\u0303o <nube> supercalifragilístico"
	program, dir := testbed.Tool(t, "fasttext"), t.TempDir()
	text := filepath.Join(dir, "text")
	must(t, os.WriteFile(text, bytes.Repeat([]byte("__label__a la nube del año\n__label__b a san\u00a0josé 😀\n"), 50), 0o644))
	words, err := ReadWords(strings.NewReader(asked), 100)
	must(t, err)

	for _, training := range []string{"skipgram", "cbow -minn 1 -maxn 2", "skipgram -maxn 0", "supervised", "supervised -minn 2 -maxn 4 -wordNgrams 2"} {
		args := append(strings.Fields(training+" -dim 7 -bucket 50000 -thread 1 -verbose 0"), "-input", text, "-output", filepath.Join(dir, "m"))
		must(t, exec.Command(program, args...).Run())
		lookUp := exec.Command(program, "print-word-vectors", filepath.Join(dir, "m.bin"))
		lookUp.Stdin = strings.NewReader(asked)
		want, err := lookUp.Output()
		must(t, err)

		bin, err := os.ReadFile(filepath.Join(dir, "m.bin"))
		must(t, err)
		m, err := Selection{Words: words}.Open(bytes.NewReader(bin), int64(len(bin)))
		must(t, err)
		for _, got := range []string{vecOf(t, m), vecOf(t, gather(t, m))} {
			if diff := cmp.Diff("13 7\n"+string(want), got); diff != "" {
				t.Errorf("%s: %s", training, diff)
			}
		}
		if m.Unknown() != 7 {
			t.Errorf("%s: %d words are unknown, want 7", training, m.Unknown())
		}
	}
}

func TestTopIsAStretchOfTheVec(t *testing.T) {
	bin := fixture(t, "tiny.bin")
	lines := strings.SplitAfter(string(fixture(t, "tiny.vec")), "\n")[1:]
	for _, c := range []struct{ top, skip, want int }{{3, 0, 3}, {5, 10, 5}, {500, 0, 121}, {5, 119, 2}} {
		m, err := Selection{Top: c.top, Skip: c.skip}.Open(bytes.NewReader(bin), int64(len(bin)))
		must(t, err)
		if diff := cmp.Diff(strconv.Itoa(c.want)+" 8\n"+strings.Join(lines[c.skip:][:c.want], ""), vecOf(t, m)); diff != "" {
			t.Errorf("%+v: %s", c, diff)
		}
	}
}

type countingReader struct {
	io.ReaderAt
	reads, bytes atomic.Int64
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.reads.Add(1)
	c.bytes.Add(int64(len(p)))
	return c.ReaderAt.ReadAt(p, offset)
}

func TestOnlyTheNeededRowsAreRead(t *testing.T) {
	const width = 4 * 512
	words := make([]Word, 1500)
	for i := range words {
		words[i] = Word{strconv.Itoa(i), 5, slices.Repeat([]float32{float32(i)}, 512)}
	}
	bin, _ := Build(words)
	for _, c := range []struct {
		selection             Selection
		spans, rowsInTheSpans int64
	}{
		{Selection{Words: []string{"900", "3", "5"}}, 2, 4},
		{Selection{Top: 1200}, 3, 1200},
	} {
		file := &countingReader{ReaderAt: bytes.NewReader(bin)}
		m, err := c.selection.Open(file, int64(len(bin)))
		must(t, err)
		if n := file.bytes.Swap(0); n > bufferSize {
			t.Errorf("opening read %d bytes", n)
		}
		direct := vecOf(t, m)
		if n := file.bytes.Swap(0); n != int64(m.Len())*width {
			t.Errorf("%d words took %d bytes", m.Len(), n)
		}
		file.reads.Store(0)
		if vecOf(t, gather(t, m)) != direct {
			t.Error("gathered rows give other vectors")
		}
		if reads, n := file.reads.Load(), file.bytes.Load(); reads != c.spans || n != c.rowsInTheSpans*width {
			t.Errorf("gathering %d words took %d reads of %d bytes", m.Len(), reads, n)
		}
	}
}

func TestWordsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"sí no", "sí\nno\n", "\ufeffsí\r\n\r\nno\r\n", "sí\rno\r", " sí\t\tno sí no ",
		"\xff\xfes\x00\xed\x00\r\x00\n\x00n\x00o\x00",
	} {
		if got, err := ReadWords(strings.NewReader(text), 2); err != nil || !slices.Equal(got, []string{"sí", "no"}) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"\t\n": "no words", "s\xed": "not UTF-8", "n\x00o\x00": "not UTF-8", strings.Repeat("a", maxWord+2): "longer than 64 KiB",
	} {
		if _, err := ReadWords(strings.NewReader(text), 2); !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
	if got, _ := ReadWords(strings.NewReader("a b c d e"), 2); len(got) != 3 {
		t.Errorf("past a limit of 2, got %q", got)
	}
}

func FuzzReadWords(f *testing.F) {
	f.Add("\ufeffsí\r\nno sí")
	f.Add("\xff\xfes\x00 \x00")
	f.Fuzz(func(t *testing.T, text string) {
		words, err := ReadWords(strings.NewReader(text), len(text))
		if err != nil {
			return
		}
		// A client sends the words on in this form.
		again, err := ReadWords(strings.NewReader("\n"+strings.Join(words, "\n")), len(text))
		if err != nil || !slices.Equal(again, words) {
			t.Errorf("%q is read again as %q, %v", words, again, err)
		}
	})
}
