package compare

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/research/compare/nearest"
	"github.com/ingeotec/acervo/internal/testbed"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func scan(dir string) release.Source {
	return must(release.Scan(must(collection.BuiltIn(collection.Default)), dir))
}

// A model is a region's vectors by token.
type model map[string][]float32

// madeUp writes a vocabulary and 8d vectors for each region. Each lacks some
// of 300 tokens and has one of its own; GQ has only the first 20.
func madeUp(t *testing.T, regions ...string) (dir string, models map[string]model) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir, models = t.TempDir(), map[string]model{}
	for n, region := range regions {
		rng, m := rand.New(rand.NewPCG(uint64(n), 1)), model{}
		var words []fasttext.Word
		var entries []vocabulary.Entry
		for i := range 301 {
			token := fmt.Sprintf("%c%c<ñ", 'a'+i/26, 'a'+i%26)
			if i == 300 {
				token = "only" + strings.ToLower(region)
			} else if i > 20 && (region == "GQ" || rng.IntN(5) == 0) {
				continue
			}
			meaning := rand.New(rand.NewPCG(uint64(i), 2))
			for range 8 {
				m[token] = append(m[token], float32(math.Round(1000*(meaning.NormFloat64()+0.4*rng.NormFloat64()))/1000))
			}
			count := 5 + rng.Int64N(900)
			words = append(words, fasttext.Word{Text: token, Count: count, Vector: m[token]})
			entries = append(entries, vocabulary.Entry{Token: token, Occurrences: 2 * count, Documents: count, Weight: vocabulary.Weight(10_000, count)})
		}
		_, vec := fasttext.Build(words)
		var table bytes.Buffer
		if err := errors.Join(
			vocabulary.Write(&table, slices.Values(entries), false),
			os.WriteFile(filepath.Join(dir, region+".tsv"), table.Bytes(), 0o644),
			os.WriteFile(filepath.Join(dir, region+"-8d.vec"), vec, 0o644),
		); err != nil {
			t.Fatal(err)
		}
		models[region] = m
	}
	return dir, models
}

var seven = []string{"AR", "CL", "CO", "ES", "GQ", "MX", "UY"}

func TestLexicalMatchesThePublishedDistances(t *testing.T) {
	m := must(LexicalMatrix(t.Context(), scan(testbed.Reference(t, "data/regional-spanish/voc"))))
	published := strings.Fields(string(must(os.ReadFile(testbed.Reference(t, "data/regional-spanish/lexical-distances.tsv")))))
	for row := range slices.Chunk(published[3:], 3) {
		if got := fmt.Sprintf("%.6g", m.Distance[slices.Index(m.Regions, row[0])][slices.Index(m.Regions, row[1])]); got != row[2] {
			t.Errorf("%s to %s is %s, published as %s", row[0], row[1], got, row[2])
		}
	}
}

// pairsOf is the authors' description, word for word.
func pairsOf(m model, kept []string) map[[2]string]float64 {
	pairs, own := map[[2]string]float64{}, slices.DeleteFunc(slices.Clone(kept), func(token string) bool { return m[token] == nil })
	for _, token := range own {
		distance := func(other string) float64 { return float64(nearest.Distance(m[token], m[other])) }
		others := slices.SortedFunc(slices.Values(own), func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
		for _, other := range others[1:34] {
			pairs[[2]string{token, other}] = 0.5 + 1/(1+distance(other))
		}
	}
	return pairs
}

func TestSemanticFollowsTheAuthorsMethod(t *testing.T) {
	dir, models := madeUp(t, append(seven, "ALL")...)
	delete(models, "ALL")
	got := must(Folder{Source: scan(dir)}.SemanticMatrix(t.Context(), 0))

	regions := map[string]int{}
	for _, m := range models {
		for token := range m {
			regions[token]++
		}
	}
	maps.DeleteFunc(regions, func(_ string, n int) bool { return n < 5 })
	want := &Matrix{
		Regions: []string{"AR", "CL", "CO", "ES", "MX", "UY"}, Distance: newProducts(6),
		Method: Semantic, Dim: 8, SharedTokens: len(regions), LeftOut: []LeftOut{{"GQ", 21}},
		NotCompared: notCompared(scan(dir).Collection(), seven),
	}
	var pairs []map[[2]string]float64
	for _, region := range want.Regions {
		pairs = append(pairs, pairsOf(models[region], slices.Collect(maps.Keys(regions))))
	}
	dot := func(i, j int) (sum float64) {
		for pair, weight := range pairs[i] {
			sum += weight * pairs[j][pair]
		}
		return sum
	}
	for i := range pairs {
		for j := range pairs {
			want.Distance[i][j] = 1 - dot(i, j)/math.Sqrt(dot(i, i)*dot(j, j))
		}
	}
	if diff := gocmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
}

// storedOf runs each study when it is first asked for.
func storedOf(source release.Source) Stored {
	done := map[Study][]Part{}
	return Stored{source, func(ctx context.Context, plan Plan, from ...string) (found []Part, _ error) {
		parts := done[plan.Study]
		if parts == nil {
			if err := plan.Run(ctx, source, func(p Part) error { parts = append(parts, p); return nil }); err != nil {
				return nil, err
			}
			slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.Name, b.Name) })
			done[plan.Study] = parts
		}
		for _, name := range slices.Sorted(slices.Values(from)) {
			if i := slices.IndexFunc(parts, func(p Part) bool { return p.Name >= name }); i >= 0 {
				found = append(found, parts[i])
			}
		}
		return slices.CompactFunc(found, func(a, b Part) bool { return a.Name == b.Name }), nil
	}}
}

func TestStoredAnswersAsTheSourceDoes(t *testing.T) {
	dir, _ := madeUp(t, seven...)
	ctx, source := t.Context(), scan(dir)
	stored, text := storedOf(source), Text{"onlycl": {Count: 1}, "aa<ñ": {Count: 2}, "unknown": {Count: 1}}
	pairs := [][2]Result{
		{must(LexicalMatrix(ctx, source)), must(stored.LexicalMatrix(ctx))},
		{must(Folder{Source: source}.SemanticMatrix(ctx, 8)), must(stored.SemanticMatrix(ctx, 0))},
		{must(ParticularWords(ctx, source, "MX", maxParticular)), must(stored.ParticularWords(ctx, "mx"))},
		{must(Folder{Source: source}.CloudOf(ctx, "GQ", 0)), must(stored.CloudOf(ctx, "gq", 8))},
		{must(Locate(ctx, source, text)), must(stored.Locate(ctx, text))},
	}
	for _, token := range []string{"aa<ñ", "ak<ñ", "au<ñ"} {
		pairs = append(pairs, [2]Result{must(Folder{Source: source}.WordOf(ctx, token, 0)), must(stored.WordOf(ctx, token, 0))})
	}
	for _, pair := range pairs {
		if diff := gocmp.Diff(pair[0], pair[1], cmpopts.EquateApprox(0, 1.1/distanceSteps)); diff != "" {
			t.Error(diff)
		}
	}
	if w := must(stored.WordOf(ctx, "onlyuy", 0)); w.usageIn("UY").Occurrences == 0 || w.usageIn("AR").Occurrences != 0 {
		t.Errorf("the last token is %v", w)
	}
	for _, token := range []string{"", "ab", "zzz"} {
		if _, err := stored.WordOf(ctx, token, 0); !errors.Is(err, fault.NotFound) {
			t.Errorf("%q: got %v", token, err)
		}
	}
}

func TestFewRegionsHaveNeighboursButNoMatrix(t *testing.T) {
	dir, _ := madeUp(t, "MX", "CL")
	stored := storedOf(scan(dir))
	if _, err := stored.SemanticMatrix(t.Context(), 0); !errors.Is(err, fault.Invalid) {
		t.Errorf("got %v", err)
	}
	if w := must(stored.WordOf(t.Context(), "aa<ñ", 0)); len(w.Regions[1].Neighbours) != shownNeighbours {
		t.Errorf("got %v", w)
	}
}

func TestRareNoiseIsNotParticular(t *testing.T) {
	const common, regional, noise = 0, 1, 2
	l := &lexicon{tokens: newNumbering(), regions: []counts{
		{totals{Region: "MX", Documents: 1e6}, [][]count{{{common, 0, 520_000}, {regional, 0, 2000}, {noise, 5000, 9}}}},
		{totals{Region: "CL", Documents: 1e6}, [][]count{{{common, 0, 500_000}, {regional, 0, 200}}}},
	}}
	for _, token := range []string{"common", "regional", "noise"} {
		l.tokens.number(token, hashOf(token))
	}
	if words := l.particular(l.regions[0], 1).Words; words[0].Token != "regional" {
		t.Errorf("got %v", words)
	}
}

func TestPicturesAreWellFormedAndRepeatable(t *testing.T) {
	for _, regions := range [][]string{seven, {"MX", "ES"}} {
		dir, _ := madeUp(t, regions...)
		ctx, source := t.Context(), scan(dir)
		m := must(modelsOf(source, 0))
		for _, result := range []func() Result{
			func() Result { return must(LexicalMatrix(ctx, source)) },
			func() Result { return must(Folder{Source: source}.WordOf(ctx, "aa<ñ", 0)) },
			func() Result { return must(m.cloud(ctx, must(pick(m.all, "MX", "")))) },
		} {
			first, second := result(), result()
			for _, name := range Pictures {
				view := View{Collection: source.Collection(), Language: "es", Picture: name}
				svg := must(view.Draw(ctx, first))
				if !bytes.Equal(svg, must(view.Draw(ctx, second))) {
					t.Errorf("the %s of a %T differs from one time to the next", name, first)
				}
				var err error
				for decoder := xml.NewDecoder(bytes.NewReader(svg)); err == nil; {
					_, err = decoder.Token()
				}
				if !errors.Is(err, io.EOF) || !bytes.Contains(svg, []byte("México")) || bytes.Contains(svg, []byte("NaN")) || bytes.Contains(svg, []byte("%!")) {
					t.Errorf("the %s of a %T: %v in\n%.2000s", name, first, err, svg)
				}
			}
		}
	}
}

func TestAFolderIsComparedAgainOnlyWhenItChanges(t *testing.T) {
	dir, _ := madeUp(t, seven...)
	computed := func() (ran bool) {
		must(remembered(scan(dir), Study{Method: Semantic}, func() (*Matrix, error) {
			ran = true
			return new(Matrix), nil
		}))
		return ran
	}
	// A result is kept only once the files' times have settled.
	for deadline := time.Now().Add(time.Minute); computed(); {
		if time.Now().After(deadline) {
			t.Fatal("nothing is remembered")
		}
	}
	name := filepath.Join(dir, "CO-8d.vec")
	if err := os.WriteFile(name, must(os.ReadFile(name)), 0o644); err != nil || !computed() {
		t.Errorf("the old result outlived a change (%v)", err)
	}
}

type steps []int64

func (s *steps) Add(n int64) { *s = append(*s, n) }

func (s *steps) Write(p []byte) (int, error) {
	s.Add(int64(len(p)))
	return len(p), nil
}

func TestABinMovesTheMeterAsItIsRead(t *testing.T) {
	var words []fasttext.Word
	for i := range 1000 {
		words = append(words, fasttext.Word{Text: fmt.Sprint("w", i), Count: 5, Vector: make([]float32, 8)})
	}
	dir := t.TempDir()
	bin, _ := fasttext.Build(words)
	if err := os.WriteFile(filepath.Join(dir, "MX-8d.bin"), bin, 0o644); err != nil {
		t.Fatal(err)
	}
	m, moved := must(modelsOf(scan(dir), 0)), new(steps)
	m.meter = moved
	must(m.share(t.Context()))
	var total int64
	for _, step := range *moved {
		total += step
	}
	if size := int64(len(bin)); len(*moved) < 5 || total > size || total < size*95/100 {
		t.Errorf("a pass over %d bytes moved the meter by %v", size, *moved)
	}
}

func TestSpanishPicturesHaveSpanishFigures(t *testing.T) {
	view := View{Collection: scan(t.TempDir()).Collection(), Language: "es"}
	word := &Word{Regions: []Usage{{Region: "MX", Occurrences: 1, PerMillion: 5119}, {Region: "CL", PerMillion: 1.25}}}
	matrix := &Matrix{Regions: []string{"MX", "CL"}, Distance: [][]float64{{0, 0.125}, {0.125, 0}}}
	svg := string(must(view.Draw(t.Context(), word))) + string(must(view.Draw(t.Context(), matrix)))
	for _, want := range []string{">5.119<", ">1,25<", ">0,125<", ": 0,125<"} {
		if !strings.Contains(svg, want) {
			t.Errorf("the pictures lack %s", want)
		}
	}
}

func BenchmarkLexicalMatrix(b *testing.B) {
	source := scan(testbed.Reference(b, "data/regional-spanish/voc"))
	for b.Loop() {
		must(LexicalMatrix(b.Context(), source))
	}
}
