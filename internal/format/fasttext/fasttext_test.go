package fasttext

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ingeotec/acervo/internal/testbed"
)

// The fixtures were written by fastText 0.9.2 from generated text:
// fasttext skipgram -dim 8 -bucket 2000 -t 0.01 -thread 1 -seed 1.
func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return data
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func export(t testing.TB, bin []byte) []byte {
	t.Helper()
	m, err := OpenBin(bytes.NewReader(bin), int64(len(bin)))
	must(t, err)
	var vec bytes.Buffer
	must(t, m.WriteVec(t.Context(), &vec))
	return vec.Bytes()
}

func readBin(data []byte) error {
	b, err := NewBinReader(bytes.NewReader(data), int64(len(data)))
	for err == nil {
		_, err = b.Next()
	}
	if errors.Is(err, io.EOF) {
		_, err = b.ReadMatrices(func(Block) {}, func(Block) {})
	}
	return err
}

func readVec(text string) (vectors map[string][]float32, dialect Dialect, err error) {
	v, err := NewVecReader(strings.NewReader(text))
	vectors = map[string][]float32{}
	for err == nil {
		var row Row
		if row, err = v.Next(); errors.Is(err, io.EOF) {
			return vectors, v.Dialect, nil
		}
		if err == nil {
			vectors[string(row.Word)], err = row.Vector()
		}
	}
	return nil, Dialect{}, err
}

func TestExportMatchesFastText(t *testing.T) {
	if diff := cmp.Diff(string(fixture(t, "tiny.vec")), string(export(t, fixture(t, "tiny.bin")))); diff != "" {
		t.Error(diff)
	}
}

func TestNumbersAreWrittenAsByPrintf(t *testing.T) {
	values := []float32{0, 1, 0.5, 1e-4, 0.099999996, 0.99999994, 8.999999, 0.515625, 0.546875, 1e5}
	for bits := math.Float32bits(1e-5); bits < math.Float32bits(20); bits += 1009 {
		values = append(values, math.Float32frombits(bits))
	}
	for _, size := range values {
		for _, x := range []float32{size, -size} {
			if got, want := appendNumber(nil, x), strconv.FormatFloat(float64(x), 'g', 5, 32); string(got) != want {
				t.Fatalf("%v is written %s, want %s", x, got, want)
			}
		}
	}
}

func TestExportKeepsOrderAndStops(t *testing.T) {
	words := make([]Word, 5*batchValues/512)
	for i := range words {
		words[i] = Word{strconv.Itoa(i), 5, slices.Repeat([]float32{float32(i)}, 512)}
	}
	bin, vec := Build(words)
	if !bytes.Equal(export(t, bin), vec) {
		t.Error("the export differs from the .vec")
	}
	m, err := OpenBin(bytes.NewReader(bin), int64(len(bin)))
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := m.WriteVec(ctx, io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled export ends with %v", err)
	}
	r, w := io.Pipe()
	go func() { _, _ = io.CopyN(io.Discard, r, int64(len(vec)/2)); r.Close() }()
	if err := m.WriteVec(t.Context(), w); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("an export to a closed pipe ends with %v", err)
	}
}

func TestVecDialects(t *testing.T) {
	want := map[string][]float32{"san\u00a0josé": {1, -0.5}, "\u2028": {2e-5, 300}}
	for text, dialect := range map[string]Dialect{
		"2 2\nsan\u00a0josé 1 -0.5 \n\u2028 2e-05 300 \n":          {},
		"2 2\nsan\u00a0josé\t1.0\t-.5\n\u2028\t2E-5\t+3e+02\n":     {},
		"\ufeff2 2\r\nsan\u00a0josé 1 -0.5\r\n\u2028 2e-5 300\r\n": {BOM: true, CRLF: true},
		"san\u00a0josé 1 -0.5\n\u2028 2e-05 300":                   {Headerless: true, Unterminated: true},
		"2 2\nsan\u00a0josé   1 -0.5\n\n\u2028   2e-05 300\n":      {Padded: true, BlankLine: 3},
	} {
		got, gotDialect, err := readVec(text)
		if err != nil || !cmp.Equal(got, want) || gotDialect != dialect {
			t.Errorf("%q: got %v in %+v, %v", text, got, gotDialect, err)
		}
	}
}

func TestVecErrors(t *testing.T) {
	for text, want := range map[string]error{
		"":                                 ErrTruncated,
		"2 2\na 1 2\n":                     ErrTruncated,
		"1 2\na 1 2\nb 1 2\n":              ErrMalformed,
		"0 2\n":                            ErrMalformed,
		"words and more words\n":           ErrMalformed,
		strings.Repeat("a", bufferSize+1):  ErrMalformed,
		"1 2\na \xcd\xcc\x8c\x3f\x01\x02 ": ErrUnsupported,
		"1 99999\n":                        ErrUnsupported,
		"1 2\na 1\n":                       ErrWidth,
		"1 2\na 1 0,5\n":                   ErrNumber,
		"1 2\na 1 0x1p-2\n":                ErrNumber,
		"1 2\na 1 -nan\n":                  ErrNotFinite,
		"1 2\na inf 1\n":                   ErrNotFinite,
		"1 2\na 1e39 1\n":                  ErrNotFinite,
	} {
		if _, _, err := readVec(text); !errors.Is(err, want) {
			t.Errorf("%.30q: got %v, want %v", text, err, want)
		}
	}
}

func TestRealToolsLoadWhatBuildMakes(t *testing.T) {
	bin, vec := Build([]Word{{"año", 7, []float32{1, -0.5}}, {"de", 9, []float32{0.25, 2}}})
	if got := export(t, bin); !bytes.Equal(got, vec) {
		t.Errorf("the .bin exports as %q, and the .vec is %q", got, vec)
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "m.bin"), bin, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "m.vec"), vec, 0o600))
	for want, command := range map[string][]string{
		"año 1 -0.5 \n": {"fasttext", "print-word-vectors", "m.bin"},
		"[1.0, -0.5] [1.0, -0.5]\n": {"python", "-c", `from gensim.models import KeyedVectors, fasttext
print(fasttext.load_facebook_vectors("m.bin")["año"].tolist(), KeyedVectors.load_word2vec_format("m.vec")["año"].tolist())`},
	} {
		cmd := exec.Command(testbed.Tool(t, command[0]), command[1:]...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader("año\n")
		if got, err := cmd.CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("%s printed %s (%v), want %s", command[0], got, err, want)
		}
	}
}

func FuzzBin(f *testing.F) {
	bin, _ := Build([]Word{{"a", 7, []float32{1, 2}}})
	f.Add(bin)
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := OpenBin(bytes.NewReader(data), int64(len(data)))
		if err == nil {
			_ = m.WriteVec(t.Context(), io.Discard)
		}
		if readBin(data) == nil && err != nil {
			t.Errorf("the stream reads, but the model does not open: %v", err)
		}
	})
}

// expectAsStrconv holds the quick conversion of a row to that of one number at a time.
func expectAsStrconv(t *testing.T, row Row) {
	got, err := row.Vector()
	fields := bytes.FieldsFunc(row.numbers, separates)
	sound := len(fields) == row.dim
	for i, field := range fields {
		want, ok := parseNumber(field)
		sound = sound && ok && !math.IsNaN(want) && !math.IsInf(want, 0)
		if err == nil && math.Abs(float64(got[i])-want) > 2e-7*math.Abs(want) {
			t.Fatalf("%q became %v", field, got[i])
		}
	}
	if sound != (err == nil) {
		t.Fatalf("%q: %v", row.numbers, err)
	}
}

func FuzzVec(f *testing.F) {
	f.Add("2 3\na 1 -0.5 2e-05 \nb 12.5 1e+05 0\n")
	f.Add("3 4\na 0.12345678 -0.000123456789 1. -9.1234567890123456789\nb 0.5e-1 0.25\t0.1 0.2\r\nc 0.1 0.2x 0.3 --0.4")
	f.Fuzz(func(t *testing.T, text string) {
		v, err := NewVecReader(strings.NewReader(text))
		for err == nil {
			var row Row
			if row, err = v.Next(); err == nil {
				expectAsStrconv(t, row)
			}
		}
	})
}
