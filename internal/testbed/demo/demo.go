// Package demo makes up files for trying acervo and for tests: a small release
// of regional-spanish, which fills all 279 required cells and some optional
// ones, and a lab's folder of tables and models. Neither gives any finding.
// The models are real files that their libraries load, but nothing in them was
// measured or trained.
package demo

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"

	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed/kerastest"
)

// Write puts Files(seed) under dir.
func Write(dir string, seed uint64) error { return WriteGrid(dir, defaultGrid(), seed) }

// WriteGrid is Write for regional-spanish with other regions.
func WriteGrid(dir string, c *collection.Collection, seed uint64) error {
	return writeFiles(dir, filesOf(c, seed))
}

func writeFiles(dir string, files map[string][]byte) error {
	for path, data := range files {
		name := filepath.Join(dir, filepath.FromSlash(path))
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Files returns the release's files by path. The same seed gives the same
// bytes. Another gives other tweets, and models that pass the gate as a retraining.
func Files(seed uint64) map[string][]byte { return filesOf(defaultGrid(), seed) }

func defaultGrid() *collection.Collection {
	c, err := collection.BuiltIn(collection.Default)
	must(err)
	return c
}

func filesOf(c *collection.Collection, seed uint64) map[string][]byte {
	m := &maker{c: c, seed: seed, files: map[string][]byte{}, zip: gzip.NewWriter(nil), directions: map[string][]float32{}}

	all, stats := corpus{entries: map[string]vocabulary.Entry{}, words: map[string]word{}}, map[string]corpusstats.Figures{}
	emojis := []byte("emoji\tcountry_code\tndocs\n")
	for _, region := range c.Regions {
		if region.Code == collection.All {
			continue
		}
		own := m.corpusOf(region.Code)
		m.tweets(region.Code, own.tweets)
		m.models(region.Code, own)
		users, tokens := own.tweets/20, int64(0)
		for _, e := range own.sorted() {
			all.merge(region.Code, e, own.words[e.Token])
			tokens += e.Occurrences
			if token.IsEmoji([]rune(e.Token)[0]) {
				emojis = fmt.Appendf(emojis, "%s\t%s\t%d\n", e.Token, region.Code, e.Documents)
			}
		}
		all.tweets += own.tweets
		stats[region.Code] = corpusstats.Figures{Users: &users, Tweets: &own.tweets, Tokens: &tokens, Basis: corpusstats.Declared}
	}
	m.models(collection.All, all)
	m.put(collection.Cell{Kind: "bilma-vocabulary"}, kerastest.Vocabulary())
	m.putTable(collection.Cell{Kind: "emojis"}, func(w io.Writer) error { _, err := w.Write(emojis); return err })
	var text bytes.Buffer
	must((&corpusstats.Stats{Regions: stats}).Write(&text))
	m.put(collection.Cell{Kind: "corpus-stats"}, text.Bytes())
	return m.files
}

// must stops at what cannot fail: reading the embedded collection, and writing to memory.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

type maker struct {
	c          *collection.Collection
	seed       uint64
	files      map[string][]byte
	zip        *gzip.Writer
	directions map[string][]float32
}

func (m *maker) put(cell collection.Cell, data []byte) {
	path, _ := m.c.PathOf(cell)
	m.files[path] = data
}

func (m *maker) putTable(cell collection.Cell, write func(io.Writer) error) {
	var data bytes.Buffer
	m.zip.Reset(&data)
	must(cmp.Or(write(m.zip), m.zip.Close()))
	m.put(cell, data.Bytes())
}

// random returns the numbers for one purpose, which those drawn for others do not shift.
func random(seed uint64, purpose string) *rand.Rand {
	return rand.New(rand.NewPCG(seed, xxhash.Sum64String(purpose)))
}

// A corpus is the counts of a region's tweets.
type corpus struct {
	tweets  int64
	entries map[string]vocabulary.Entry
	words   map[string]word
}

func (m *maker) corpusOf(region string) corpus {
	habit, chance := random(0, region), random(m.seed, region)
	own := corpus{1000 + habit.Int64N(2000) + chance.Int64N(100), map[string]vocabulary.Entry{}, map[string]word{}}
	for _, w := range wordsOf(region) {
		share := w.share * math.Exp(0.25*habit.NormFloat64()+0.02*chance.NormFloat64())
		documents := min(5+int64(share*float64(own.tweets)), own.tweets)
		own.entries[w.text] = vocabulary.Entry{Token: w.text, Occurrences: documents + int64(share*float64(documents)), Documents: documents}
		own.words[w.text] = w
	}
	return own
}

func (c corpus) merge(region string, e vocabulary.Entry, w word) {
	e.Regions = region
	if sum, ok := c.entries[e.Token]; ok {
		e.Occurrences, e.Documents, e.Regions = sum.Occurrences+e.Occurrences, sum.Documents+e.Documents, sum.Regions+":"+region
	}
	c.entries[e.Token], c.words[e.Token] = e, w
}

func (c corpus) sorted() (entries []vocabulary.Entry) {
	for _, text := range slices.Sorted(maps.Keys(c.entries)) {
		e := c.entries[text]
		e.Weight = vocabulary.Weight(c.tweets, e.Documents)
		entries = append(entries, e)
	}
	return entries
}

// tweets makes a region's IDs, which grow more frequent over the years, and a sample of them.
func (m *maker) tweets(region string, count int64) {
	newYear := func(year int) int64 { return sample.FirstID(time.Date(year, 1, 1, 0, 0, 0, 0, m.c.Tweets.Zone())) }
	first, end := newYear(m.c.Tweets.FirstYear), newYear(m.c.Tweets.LastYear+1)
	chance, ids := random(m.seed, region+" IDs"), make([]int64, count)
	for i := range ids {
		ids[i] = first + int64(math.Pow(chance.Float64(), 0.8)*float64(end-first))&^0xfff + chance.Int64N(4)
	}
	for kind, list := range map[string][]int64{"source-ids": ids, "sample": ids[:800]} {
		m.putTable(collection.Cell{Region: region, Kind: kind}, func(w io.Writer) error {
			return sample.Write(w, slices.Values(slices.Sorted(slices.Values(list))))
		})
	}
}

// models makes a region's vocabulary and every model that the grid expects of it.
func (m *maker) models(region string, own corpus) {
	entries := own.sorted()
	m.putTable(collection.Cell{Region: region, Kind: "vocabulary"}, func(w io.Writer) error {
		return vocabulary.Write(w, slices.Values(entries), region == collection.All)
	})

	dialects := map[string]string{} // by topic
	for _, w := range wordsOf(region) {
		if w.text != w.sense {
			dialects[w.topic] = w.text
		}
	}
	vectors := make([][]float32, len(entries))
	for i, e := range entries {
		w := own.words[e.Token]
		vectors[i] = m.vector(region, cmp.Or(dialects[w.topic], dialects["people"]), w)
	}
	kind, _ := m.c.Kind("fasttext-bin")
	for _, variant := range kind.Variants {
		dim, _ := strconv.Atoi(variant.Name)
		words := make([]fasttext.Word, len(entries))
		for i, e := range entries {
			words[i] = fasttext.Word{Text: e.Token, Count: e.Occurrences, Vector: vectors[i][:dim]}
		}
		bin, vec := fasttext.Build(words)
		m.put(collection.Cell{Region: region, Kind: "fasttext-bin", Variant: variant.Name}, bin)
		m.put(collection.Cell{Region: region, Kind: "fasttext-vec", Variant: variant.Name}, vec)
	}

	if cell := (collection.Cell{Region: region, Kind: "bilma"}); m.c.Expects(cell) {
		m.put(cell, kerastest.Model(random(m.seed, region+" BILMA").Uint64()))
		accuracy := 0.38 + 0.08*random(0, region+" accuracy").Float64()
		m.put(collection.Cell{Region: region, Kind: "card", Variant: "bilma"}, fmt.Appendf(nil, card, region, accuracy))
	}
}

const width = 300 // of the longest vectors, whose first numbers are the shorter ones

// vector puts a word near its topic and nearer its synonyms. Regions that use
// the same word for a concept share a dialect in its topic, which bends the
// topic's words one way, so that regions which talk alike have like neighbours.
func (m *maker) vector(region, dialect string, w word) []float32 {
	topic, sense, usage := m.direction(w.topic+" topic"), m.direction(w.sense), m.direction(w.text+" "+dialect)
	chance, vector := random(m.seed, region+" "+w.text), make([]float32, width)
	for i := range vector {
		x := 0.6*topic[i] + 0.5*sense[i] + 0.3*usage[i] + 0.1*(chance.Float32()-0.5)
		vector[i] = float32(int(math.Round(float64(x)*100))) / 100 // never -0, which fastText does not write
	}
	return vector
}

// direction returns a name's own random vector, whatever the seed.
func (m *maker) direction(name string) []float32 {
	if m.directions[name] == nil {
		habit, vector := random(0, name), make([]float32, width)
		for i := range vector {
			vector[i] = 2*habit.Float32() - 1
		}
		m.directions[name] = vector
	}
	return m.directions[name]
}

const card = `---
license: mit
language: [es]
model-index:
- name: BILMA %[1]s
  results:
  - task: {type: fill-mask}
    dataset: {type: made-up, name: Made-up tweets, split: test}
    metrics: [{type: accuracy, value: %.3[2]f}]
- name: most frequent word
  results:
  - task: {type: fill-mask}
    dataset: {type: made-up, name: Made-up tweets, split: test}
    metrics: [{type: accuracy, value: 0.06}]
---
# BILMA for %[1]s

A tiny masked language model with random weights. It and its figures are made up, to show how a release looks.
`
