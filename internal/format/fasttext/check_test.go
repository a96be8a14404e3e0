package fasttext_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

func tinyModel(t testing.TB, extension string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/tiny." + extension)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Where the values of tiny.bin's matrices start.
const tinyInput, tinyOutput = 1972, 69861

// patched returns data with a value written at an offset.
func patched(data []byte, offset int, value any) []byte {
	data = slices.Clone(data)
	_, _ = binary.Encode(data[offset:], binary.LittleEndian, value)
	return data
}

func TestBinAlone(t *testing.T) {
	bin := tinyModel(t, "bin")
	nan := float32(math.NaN())
	renamed := func(word, as string) []byte {
		return bytes.Replace(bin, []byte("\x00"+word+"\x00"), []byte("\x00"+as+"\x00"), 1)
	}
	for want, data := range map[string][]byte{
		"":                                    bin,
		"fasttext/malformed: vectors as text": tinyModel(t, "vec"),
		"file/not-inspected: version 13":      patched(bin, 4, int32(13)),
		"fasttext/malformed: 0 dimensions":    patched(bin, 8, int32(0)),
		"fasttext/malformed: loss 9":          patched(bin, 32, int32(9)),
		"fasttext/malformed: no buckets":      patched(bin, 40, int32(0)),
		"fasttext/malformed: 5 entries":       patched(bin, 64, int32(5)),
		"fasttext/malformed: type 1":          patched(bin, 103, uint8(1)),
		"fasttext/malformed: 2121 by 8":       patched(bin, 40, int32(2001)),
		"fasttext/malformed: output matrix":   patched(bin, tinyOutput-16, int64(120)),
		"fasttext/truncated: promises 73,733 bytes, and the file ends after 70,000": bin[:70000],
		`fasttext/not-finite: row 2 of the input matrix (the word "que")`:           patched(bin, tinyInput+2*32+4, nan),
		"fasttext/not-finite: row 2120 of the input matrix (character n-grams)":     patched(bin, tinyOutput-21, nan),
		"fasttext/not-finite: row 120 of the output matrix":                         patched(bin, len(bin)-4, float32(math.Inf(-1))),
		`bin/repeated-word: "tacos"`:                                                renamed("salsa", "tacos"),
		"fasttext/invalid-utf8":                                                     renamed("salsa", "sals\xe1"),
		"fasttext/malformed: threshold of NaN":                                      patched(bin, 56, math.NaN()),
		"fasttext/not-finite: sum is infinite":                                      patched(bin, tinyInput, slices.Repeat([]float32{3e38}, 2121*8)),
		"bin/no-end-of-line":                                                        renamed("</s>", "<s/>"),
		"bin/trailing-bytes: 3 bytes":                                               append(slices.Clone(bin), 1, 2, 3),
		"bin/counts: add up":                                                        patched(bin, 76, int64(10)),
		"bin/counts: below -minCount":                                               patched(bin, 20, int32(5000)),
		"bin/untrained":                                                             patched(bin, tinyOutput, make([]float32, 121*8)),
		"fasttext/collapsed":                                                        patched(bin, tinyInput, slices.Repeat([]float32{1, 2, 3, 4, 5, 6, 7, 8}, 2121)),
		"fasttext/collapsed: first 120":                                             patched(bin, tinyInput, make([]float32, 2121*8)),
	} {
		checktest.ExpectFindings(t, want, checktest.InspectAs(t, fasttext.BinName, "m.bin", data), want)
	}

	facts := release.FactsAs[fasttext.Facts](checktest.InspectAs(t, fasttext.BinName, "m.bin", bin).Facts)
	want := fasttext.Training{Version: 12, Model: "skipgram", Loss: "ns", Epochs: 5, Window: 5, MinCount: 5, Negatives: 5,
		WordNgrams: 1, Buckets: 2000, MinN: 3, MaxN: 6, LRUpdateRate: 100, Sampling: 0.01, Tokens: 99209}
	if facts.Words != 121 || facts.Dim != 8 || *facts.Training != want {
		t.Errorf("got %+v and %+v", facts, facts.Training)
	}
}

func TestVecAlone(t *testing.T) {
	for text, want := range map[string]string{
		"2 2\na 1 2 \nb\u00a0c 3 4e-05\n": "",
		"3 2\na 1 2\nb 3 4\n":             "fasttext/truncated: promises 3 words, and the file ends after 2",
		"2 2\na 1 2\nb 3":                 "fasttext/truncated: middle of number 2",
		"1 2\na 1 2\nb 3 4\n":             "fasttext/malformed: the file has 2",
		"2 2\na 1 2\nb 3\n":               "vec/row-width: m.vec:3",
		"2 2\na 1 2\nb 3 0,5\n":           `vec/bad-number: "0,5"`,
		"2 2\na 1 2\nb 3 -nan\n":          `fasttext/not-finite: "b"`,
		"2 2\na 1 2\na 3 4\n":             "vec/repeated-word: m.vec:3",
		"2 2\na 1 2\nb 0 -0.0\n":          "vec/zero-vector",
		"2 2\na 1 2\n\xf1 3 4\n":          "fasttext/invalid-utf8",
		"\ufeff1 2\na 1 2\n":              "vec/windows-text: byte order mark",
		"1 2\r\na 1 2\r\n":                "vec/windows-text: CRLF",
		"1 2\ra 1 2\r":                    "fasttext/malformed: bare CR",
		"\xff\xfe1\x00 \x002\x00":         "fasttext/malformed: UTF-16",
		"a 1 2\nb 3 4\n":                  "vec/no-header",
		"1 2\na   1 2\n":                  "vec/padded",
		"1 2\n\na 1 2\n":                  "vec/blank-line: m.vec:2",
		"1 2\na 1 2":                      "vec/no-final-newline",
		"1 2\na \xcd\xcc\x8c\x3f\x01\x02": "file/not-inspected: word2vec",
	} {
		checktest.ExpectFindings(t, text, checktest.InspectAs(t, fasttext.VecName, "m.vec", []byte(text)), want)
	}
}

func TestEveryRowOfAVecIsValidated(t *testing.T) {
	_, vec := fasttext.Build(topicWords(1, 5000, 4))
	lines := strings.SplitAfter(string(vec), "\n")
	for i := 4000; i < 4020; i++ { // of which few are sampled
		lines[i] = strings.Replace(lines[i], " \n", "e99 \n", 1)
	}
	checktest.ExpectFindings(t, "overflow", checktest.InspectAs(t, fasttext.VecName, "m.vec", []byte(strings.Join(lines, ""))), "fasttext/not-finite: the first of 20")
}

var everyCut = flag.Bool("every-cut", false, "cut the fastText fixtures at every byte, and not only near their ends and at some between")

func TestEveryTruncationOfAModelGivesAFinding(t *testing.T) {
	for extension, format := range map[string]collection.Format{"bin": fasttext.BinName, "vec": fasttext.VecName, "output.vec": fasttext.VecName} {
		t.Run(extension, func(t *testing.T) {
			t.Parallel()
			data := tinyModel(t, extension)
			for size := range data {
				if !*everyCut && size > 300 && size < len(data)-100 && size%23 != 0 {
					continue
				}
				if !slices.ContainsFunc(checktest.InspectAs(t, format, "m", data[:size]).Findings, func(f release.Finding) bool {
					return f.Severity == release.Error || f.Rule == "vec/no-final-newline"
				}) {
					t.Fatalf("no finding on the first %d bytes", size)
				}
			}
		})
	}
}

func TestALyingHeaderAllocatesNothing(t *testing.T) {
	bin := tinyModel(t, "bin")
	for name, data := range map[string][]byte{
		"words.bin":   patched(bin, 64, [2]int32{math.MaxInt32, math.MaxInt32}),
		"dim.bin":     patched(bin, 8, int32(math.MaxInt32)),
		"wide.bin":    patched(patched(bin, 8, int32(4096)), tinyInput-8, int64(4096)),
		"buckets.bin": patched(patched(bin, 40, int32(math.MaxInt32)), tinyInput-16, int64(121+math.MaxInt32)),
		"pruned.bin":  patched(bin, 84, int64(math.MaxInt64)),
		"words.vec":   []byte("9000000000000000000 2\na 1 2\n"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		inspection := checktest.InspectAs(t, collection.Format("fasttext-"+name[len(name)-3:]), name, data)
		runtime.ReadMemStats(&after)
		checktest.ExpectFindings(t, name, inspection, "fasttext/truncated")
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
			t.Errorf("%s: allocated %d bytes", name, used)
		}
	}
}

// topicWords makes up words that follow Zipf's law. Their vectors lie around
// those of ten topics, which another seed puts elsewhere, as training would.
func topicWords(seed uint64, count, dim int) []fasttext.Word {
	random := rand.New(rand.NewPCG(seed, 0))
	near := func(centre []float32, distance float64) (vector []float32) {
		for _, x := range centre {
			vector = append(vector, x+float32(distance*random.NormFloat64()))
		}
		return vector
	}
	var topics [10][]float32
	for i := range topics {
		topics[i] = near(make([]float32, dim), 1)
	}
	words := make([]fasttext.Word, count)
	for i := range words {
		words[i] = fasttext.Word{Text: fmt.Sprint("w", i), Count: int64(1e6 / (i + 1)), Vector: near(topics[i%len(topics)], 0.2)}
	}
	return words
}

func FuzzInspectModel(f *testing.F) {
	bin, vec := fasttext.Build(topicWords(1, 20, 2))
	f.Add(bin)
	f.Add(vec)
	f.Add(patched(bin, 40, [3]int32{1, 1, 3}))
	f.Fuzz(func(t *testing.T, data []byte) {
		checktest.InspectAs(t, fasttext.BinName, "m.bin", data)
		checktest.InspectAs(t, fasttext.VecName, "m.vec", data)
	})
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, fasttext.BinFormat, checktest.Texts{"tiny.bin": string(tinyModel(t, "bin"))})
	checktest.Pin(t, fasttext.VecFormat, checktest.Texts{
		"tiny.vec":   string(tinyModel(t, "vec")),
		"faults.vec": "3 2\r\na 0 0\r\na 1 2\r\n\r\nb 1",
	})
}
