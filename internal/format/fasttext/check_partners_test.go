package fasttext_test

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

// models writes the files and matches them to a grid of fastText models, with more YAML added.
func models(t *testing.T, files checktest.Texts, yaml ...string) *check.Folder {
	t.Helper()
	return checktest.Texts{".grid.yaml": `
name: models
regions: [{code: GT}, {code: HN}]
kinds:
  - {name: vocabulary, format: vocabulary, path: "{region}.tsv"}
  - {name: bin, format: fasttext-bin, variants: [{name: "4", path: "{region}-4d.bin"}, {name: "8", path: "{region}.bin"}, {name: "16", path: "{region}-16d.bin"}]}
  - {name: vec, format: fasttext-vec, variants: [{name: "4", path: "{region}-4d.vec"}, {name: "8", path: "{region}.vec"}]}
` + strings.Join(yaml, "\n")}.With(files).Folder(t)
}

// expectBetween wants a "PATH RULE" or "PATH RULE: words in the message" for each finding.
func expectBetween(t *testing.T, name string, files, base checktest.Texts, want ...string) {
	t.Helper()
	findings, err := check.Run(t.Context(), models(t, files), models(t, base))
	if err != nil {
		t.Fatal(err)
	}
	ok := len(findings) == len(want)
	for i := 0; ok && i < len(want); i++ {
		place, words, _ := strings.Cut(want[i], ": ")
		ok = findings[i].Path+" "+findings[i].Rule == place && strings.Contains(findings[i].Message, words)
	}
	if !ok {
		t.Errorf("%s: got %v, want %q", name, findings, want)
	}
}

func binText(words []fasttext.Word) string {
	bin, _ := fasttext.Build(words)
	return string(bin)
}

func vecText(words []fasttext.Word) string {
	_, vec := fasttext.Build(words)
	return string(vec)
}

func vocabularyOf(words []fasttext.Word) string {
	var text strings.Builder
	_ = vocabulary.Write(&text, func(yield func(vocabulary.Entry) bool) {
		for _, w := range words {
			yield(vocabulary.Entry{Token: w.Text, Occurrences: w.Count, Documents: w.Count, Weight: vocabulary.Weight(2e6, w.Count)})
		}
	}, false)
	return text.String()
}

// edited returns a copy of the words with each nth one changed, from the last back.
func edited(words []fasttext.Word, nth int, edit func(*fasttext.Word)) []fasttext.Word {
	words = slices.Clone(words)
	for i := len(words) - 1; i >= 0; i -= nth {
		words[i].Vector = slices.Clone(words[i].Vector)
		edit(&words[i])
	}
	return words
}

func TestAVecAgainstItsBin(t *testing.T) {
	tiny := checktest.Texts{"GT.bin": string(tinyModel(t, "bin"))}
	vec, dump := checktest.Texts{"GT.vec": string(tinyModel(t, "vec"))}, checktest.Texts{"GT.vec": string(tinyModel(t, "output.vec"))}
	expectBetween(t, "as trained", tiny.With(vec), nil)
	expectBetween(t, "dump", tiny.With(dump), nil, "GT.vec vec/output-matrix", "GT.vec vec/padded")
	expectBetween(t, "released dump", tiny, dump, "GT.bin vec/output-matrix")
	expectBetween(t, "dump with single spaces", checktest.Texts{"GT.vec": strings.ReplaceAll(dump["GT.vec"], "   ", " ")}, tiny, "GT.vec vec/output-matrix")

	words := topicWords(1, 20_000, 8)
	base := checktest.Texts{"GT.bin": binText(words)}
	nudge := func(w *fasttext.Word) { w.Vector[3] += 0.01 }
	for want, other := range map[string][]fasttext.Word{
		"vec/other-words: 20,001":    edited(words, len(words), func(w *fasttext.Word) { w.Text = "another" }),
		"vec/other-words: 20,000":    words[:len(words)-1],
		"vec/other-order":            edited(words, len(words), func(w *fasttext.Word) { w.Count = 100 }),
		`vec/other-vectors: "w0"`:    topicWords(2, len(words), 8),
		"vec/other-vectors: of 1,":   edited(words, 100, nudge),
		`vec/other-vectors: 1 (such`: slices.Concat(edited(words[:9], 9, nudge), words[9:]),
	} {
		expectBetween(t, want, checktest.Texts{"GT.vec": vecText(other)}, base, "GT.vec "+want)
	}
	expectBetween(t, "narrower", checktest.Texts{"GT.vec": vecText(topicWords(1, len(words), 4))}, base,
		"GT.vec fasttext/dimension: promises 8", "GT.vec vec/other-words: 4 dimensions")
}

func TestEveryRowOfAVecCounts(t *testing.T) {
	words := topicWords(1, 20_000, 8)
	base := checktest.Texts{"GT.bin": binText(words)}
	for _, at := range []int{7001, 13_002, 19_003} {
		changed := slices.Concat(edited(words[:at], at, func(w *fasttext.Word) { w.Vector[5] += 0.05 }), words[at:])
		expectBetween(t, "one value", checktest.Texts{"GT.vec": vecText(changed)}, base, "GT.vec vec/other-vectors: 1 or more")
	}
	fill := func(w *fasttext.Word) { w.Vector = slices.Repeat([]float32{12345}, 8) }
	expectBetween(t, "with no .bin", checktest.Texts{"GT.vec": vecText(edited(words, 1000, fill))}, nil, "GT.vec vec/absurd-row: the first of 20")

	scale := float32(1)
	uneven := edited(words, 1000, func(w *fasttext.Word) {
		scale *= 2
		w.Vector[0] = scale
	})
	expectBetween(t, "lengths with no gap", checktest.Texts{"GT.vec": vecText(uneven), "GT.bin": binText(uneven)}, nil)
}

func TestABinIsNamedForWhatItIs(t *testing.T) {
	words := topicWords(1, 50, 8)
	bin := binText(words)
	for want, data := range map[string]string{
		"bin/empty-word":                             binText(edited(words, 50, func(w *fasttext.Word) { w.Text = "" })),
		"file/not-inspected: layout of 2016":         bin[8:84] + bin[92:],
		"fasttext/malformed: word vectors as text":   vecText(words),
		"fasttext/malformed: word2vec's binary":      "1 2\nsol \xcd\xcc\xcc\x3d\x00\x00\x00\x3f\n",
		"fasttext/malformed: has the format keras,":  "\x89HDF\r\n\x1a\n",
		"fasttext/malformed: has the format conllu,": "# sent_id = 1\n1\tsol\tsol\tNOUN\t_\t_\t0\troot\t_\t_\n\n",
	} {
		expectBetween(t, want, checktest.Texts{"GT.bin": data}, nil, "GT.bin "+want)
	}
}

func TestDimensionsShareWords(t *testing.T) {
	sound := checktest.Texts{"GT.bin": binText(topicWords(1, 50, 8)), "GT-16d.bin": binText(topicWords(1, 50, 16))}
	expectBetween(t, "same", sound.With(checktest.Texts{"GT-4d.vec": vecText(topicWords(1, 50, 4))}), nil)
	odd := checktest.Texts{"GT-4d.bin": binText(topicWords(1, 49, 4))}
	expectBetween(t, "outvoted", sound.With(odd), nil, `GT-4d.bin fasttext/other-words: it lacks "w49"`)
	expectBetween(t, "released", sound, odd, "GT-16d.bin fasttext/other-words", `GT.bin fasttext/other-words: it adds "w49"`)
}

func TestAModelFitsItsRegion(t *testing.T) {
	guatemala := topicWords(1, 3000, 8)
	// The same words, of which one in twenty is used five times as much.
	honduras := edited(guatemala, 20, func(w *fasttext.Word) { w.Count *= 5 })
	random := rand.New(rand.NewPCG(1, 2))
	sample := edited(guatemala, 1, func(w *fasttext.Word) {
		mean := float64(w.Count) / 20
		w.Count = int64(mean + math.Sqrt(mean)*random.NormFloat64())
	})
	own := checktest.Texts{"GT.tsv": vocabularyOf(guatemala)}
	for name, write := range map[string]func([]fasttext.Word) string{"GT.bin": binText, "GT.vec": vecText} {
		wrong := checktest.Texts{name: write(honduras)}
		expectBetween(t, "own", checktest.Texts{name: write(guatemala)}, own)
		expectBetween(t, "a sample", checktest.Texts{name: write(sample)}, own)
		expectBetween(t, "a higher -minCount", checktest.Texts{name: write(guatemala[:200])}, own)
		expectBetween(t, "alone", wrong, own, name+" fasttext/other-region")
		expectBetween(t, "named", wrong, own.With(checktest.Texts{"HN.tsv": vocabularyOf(honduras)}), name+" fasttext/other-region: though it fits HN.tsv")
		expectBetween(t, "new vocabulary", own, wrong, "GT.tsv fasttext/other-region")
		foreign := edited(guatemala, 1, func(w *fasttext.Word) { w.Text += "x" })
		expectBetween(t, "foreign", checktest.Texts{name: write(foreign)}, own, name+" fasttext/other-region: share only 0%")
	}
	alphabetical := slices.SortedFunc(slices.Values(edited(guatemala, 1, func(w *fasttext.Word) { w.Count = 5 })),
		func(a, b fasttext.Word) int { return cmp.Compare(a.Text, b.Text) })
	expectBetween(t, "alphabetical", checktest.Texts{"GT.vec": vecText(alphabetical)}, own)
}

func expectGate(t *testing.T, name string, files *check.Folder, base checktest.Texts, want string) {
	t.Helper()
	gating, err := check.Gate(t.Context(), inspected(t, files), models(t, base))
	if err != nil {
		t.Fatal(err)
	}
	checktest.ExpectFindings(t, name, check.Inspection{Findings: gating.Findings}, want)
}

func inspected(t *testing.T, folder *check.Folder) *check.Folder {
	t.Helper()
	if err := folder.InspectAll(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestTheGate(t *testing.T) {
	old, retrained := topicWords(1, 6000, 8), topicWords(2, 6000, 8)
	random := rand.New(rand.NewPCG(1, 2))
	rename := func(w *fasttext.Word) { w.Text += "x" }
	turnedOver := slices.Concat(retrained[:3000], edited(retrained[3000:], 3, rename))
	for name, test := range map[string]struct {
		words      []fasttext.Word
		yaml, want string
	}{
		"retrained":           {retrained, "", ""},
		"grown":               {topicWords(2, 20_000, 8), "", ""},
		"cut":                 {retrained[:5000], "", "gate/words-lost"},
		"cut, as allowed":     {retrained[:5000], "gate: {max_words_lost: 0.2}", ""},
		"rare words changed":  {turnedOver, "", ""},
		"none may change":     {turnedOver, "gate: {max_words_lost: 0}", "gate/words-lost: the limit is 0%"},
		"another tokenizer":   {edited(retrained, 6, rename), "", `gate/words-lost: such as "w`},
		"shuffled":            {edited(retrained, 1, func(w *fasttext.Word) { w.Vector = retrained[random.IntN(6000)].Vector }), "", "gate/neighbours-lost"},
		"rarest words first":  {edited(retrained, 1, func(w *fasttext.Word) { w.Count = 2e6 - w.Count }), "", "gate/not-compared"},
		"drawn to one vector": {edited(retrained, 1, func(w *fasttext.Word) { w.Vector[0] += 100 }), "", "gate/collapsed"},
	} {
		for file, write := range map[string]func([]fasttext.Word) string{"GT.bin": binText, "GT.vec": vecText} {
			expectGate(t, name+" "+file, models(t, checktest.Texts{file: write(test.words)}, test.yaml), checktest.Texts{file: write(old)}, test.want)
		}
	}
	base := checktest.Texts{"GT.tsv": vocabularyOf(old)}
	expectGate(t, "vocabulary turned over", models(t, checktest.Texts{"GT.tsv": vocabularyOf(turnedOver)}), base, "")
	expectGate(t, "vocabulary cut", models(t, checktest.Texts{"GT.tsv": vocabularyOf(old[:3000])}), base, "gate/words-lost")
}

func TestTheGateSeesTwoRareWordsSwapVectors(t *testing.T) {
	words := topicWords(1, 512, 8)
	swapped := slices.Clone(words)
	a, b := &swapped[len(words)-1], &swapped[len(words)-2]
	a.Vector, b.Vector = b.Vector, a.Vector
	expectGate(t, "a .vec", models(t, checktest.Texts{"GT.vec": vecText(swapped)}), checktest.Texts{"GT.vec": vecText(words)}, "gate/neighbours-lost: in another order")
}

// runFastText has the real fastText, on one thread so that it is repeatable, work in dir.
func runFastText(t *testing.T, dir, args string) {
	t.Helper()
	cmd := exec.Command(testbed.Tool(t, "fasttext"), strings.Fields(args+" -bucket 2000 -thread 1 -verbose 0")...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("fasttext %s: %v: %s", args, err, output)
	}
}

// trained returns what fastText makes of random lines, each of words from one of some topics.
func trained(t *testing.T, seed uint64, topics int, args ...string) checktest.Texts {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	zipf := rand.NewZipf(random, 1.1, 2, uint64(300/topics-1))
	var text strings.Builder
	for range 4000 {
		topic := random.IntN(topics)
		fmt.Fprintf(&text, "__label__%d", topic)
		for range 12 {
			word := int(zipf.Uint64())*topics + topic
			text.WriteString(" " + strconv.FormatUint(bounded.Scramble(int64(word+1)), 36)[:3+word%6])
		}
		text.WriteByte('\n')
	}
	files, dir := checktest.Texts{}, t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "text"), []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range args {
		runFastText(t, dir, fmt.Sprintf("%s -input text -output GT -dim 8 -seed %d", args, 100*seed))
	}
	names, _ := filepath.Glob(filepath.Join(dir, "GT.*"))
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(name)] = string(data)
	}
	return files
}

func TestModelsOfTheRealFastText(t *testing.T) {
	for _, args := range []string{"skipgram -minn 1", "cbow -loss hs -maxn 0", "supervised -wordNgrams 2", "supervised -maxn 4 -loss ova"} {
		expectBetween(t, args, trained(t, 1, 5, args+" -epoch 1"), nil)
	}
	files := trained(t, 1, 5, "skipgram -epoch 1 -saveOutput")
	expectBetween(t, "-saveOutput", files.With(checktest.Texts{"GT.vec": files["GT.output"]}), nil, "GT.vec vec/output-matrix")

	for _, args := range []string{"quantize", "quantize -qnorm -cutoff 300"} {
		quantised := []byte(trained(t, 1, 5, "supervised -wordNgrams 2 -epoch 1", args)["GT.ftz"])
		checktest.ExpectFindings(t, args, checktest.InspectAs(t, fasttext.BinName, "m", quantised), "file/not-inspected: quantised")
		checktest.ExpectFindings(t, args, checktest.InspectAs(t, fasttext.BinName, "m", quantised[:len(quantised)-1]), "fasttext/truncated")
	}
}

func TestTheGateOnTheRealFastText(t *testing.T) {
	for _, test := range []struct {
		topics int
		args   string
	}{{1, "skipgram -epoch 1"}, {1, "skipgram -epoch 5 -t 0.01"}, {10, "skipgram -epoch 5 -t 0.01"}} {
		name := fmt.Sprint(test)
		old, retrained := trained(t, 1, test.topics, test.args), trained(t, 2, test.topics, test.args)
		expectGate(t, name, models(t, retrained), old, "")
		if test.topics == 1 {
			strict := models(t, retrained, "gate: {min_neighbours_kept: 0.9}")
			expectGate(t, name+" held to a threshold", strict, old, "gate/neighbours-lost gate/neighbours-lost")
		}

		lines := strings.SplitAfter(retrained["GT.vec"], "\n")
		header, rows := lines[0], lines[1:len(lines)-1]
		order := rand.New(rand.NewPCG(1, 2)).Perm(len(rows))
		bin := []byte(retrained["GT.bin"])
		wordRows := bin[len(bin)-17-32*(2*len(rows)+2000):]
		original := slices.Clone(wordRows)
		vec := header
		for i, j := range order {
			word, _, _ := strings.Cut(rows[i], " ")
			_, numbers, _ := strings.Cut(rows[j], " ")
			vec += word + " " + numbers
			copy(wordRows[32*i:], original[32*j:][:32])
		}
		expectGate(t, name+" shuffled .vec", models(t, checktest.Texts{"GT.vec": vec}), old, "gate/neighbours-lost")
		expectGate(t, name+" its own rows shuffled", models(t, checktest.Texts{"GT.bin": string(bin)}), retrained, "gate/neighbours-lost: in another order")
		if strings.Contains(test.args, "-epoch 5") { // after one, the words' own rows are still random
			expectGate(t, name+" shuffled .bin", models(t, checktest.Texts{"GT.bin": string(bin)}), old, "gate/neighbours-lost")
		}
	}
}
