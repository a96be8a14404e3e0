package fasttext

import (
	"errors"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
)

// The rules that a .bin and a .vec share.
var (
	ruleModelCut = check.CutShortRule("fasttext/truncated", "A .bin or .vec ends before all that its header promises.",
		"copy or download it again")
	ruleModelMalformed = check.ErrorRule("fasttext/malformed", "A .bin or .vec is not laid out as fastText writes it.",
		"check that it is the right file, and save or copy it again")
	ruleModelDim = check.ErrorRule("fasttext/dimension", "The vectors do not have the dimension that the file's name promises.",
		"rename the file, or train it again with the right -dim")
	ruleModelNotFinite = check.ErrorRule("fasttext/not-finite", "A value of a model is NaN or infinite.",
		"copy it again, or if training diverged, train it with a lower -lr")
	ruleModelCollapsed = check.ErrorRule("fasttext/collapsed", "The most frequent words all have vectors of one direction, or zero, so none is nearer to a word than another.",
		"train it again, and check the step that wrote the file")
	ruleModelEncoding = check.WarningRule("fasttext/invalid-utf8", "A word is not valid UTF-8, which fastText accepts and gensim by default does not.",
		"convert the corpus to UTF-8 and train again")
)

// An embeddingSketch stands for a .bin or a .vec. EndOfLine is counted only in
// Count, All and Rows, since it is no word and gensim gives it a vector of its own.
type embeddingSketch struct {
	Dim   int                `json:"dim"`
	Count int64              `json:"count"`
	All   listHash           `json:"all"`           // of the words
	Rows  listHash           `json:"rows,omitzero"` // of each row's first values; in a .bin, the input matrix's
	Words bounded.WordSample `json:"words"`

	Top    []string `json:"top"`              // the first words, which fastText makes the most frequent
	Counts []int64  `json:"counts,omitempty"` // theirs, in a .bin

	Probes bounded.Packed[probe] `json:"probes"`           // of the frequent words, and of a sample of the rest
	Output bounded.Packed[probe] `json:"output,omitempty"` // of some rows of a .bin's output matrix

	Sums    bounded.Packed[float32] `json:"sums,omitempty"`    // of every word's projection, by groups; see tally
	Squares bounded.Packed[float32] `json:"squares,omitempty"` // in a .vec, of 1 + x² over each group's values

	Vectors *neighbourhood `json:"vectors,omitempty"`  // of the frequent words
	OwnRows *neighbourhood `json:"own_rows,omitempty"` // of their input rows in a .bin, without n-grams
}

// A listHash tells whether two lists have the same items, and whether in the same order.
type listHash struct {
	Sum      uint64 `json:"sum"`
	Sequence uint64 `json:"sequence"`
}

func (h *listHash) add(hash uint64) {
	h.Sum += hash
	h.Sequence = bounded.Scramble(int64(h.Sequence ^ hash))
}

const (
	topWords      = 1000
	sampledProbes = 1024 // enough to notice if one vector in a hundred is wrong
	outputProbes  = 64
)

// A probe is a checksum of a word's vector that survives rounding.
type probe struct {
	Word uint64 // its hash
	// Sum adds the components up under fixed, scattered weights; Size adds up their sizes.
	Sum, Size float32
}

func (e *embedding) probeOf(word uint64, vector []float32) probe {
	var sum, size float64
	for i, x := range vector {
		sum += float64(x) * float64(e.weights[i])
		size += math.Abs(float64(x))
	}
	return probe{word, float32(sum), float32(size)}
}

// agrees allows each component the error of five significant digits, twice over.
func (p probe) agrees(other probe, dim int) bool {
	slack := 1e-4*float64(p.Size) + 1e-6*float64(dim)
	return math.Abs(float64(p.Sum-other.Sum)) <= slack && math.Abs(float64(p.Size-other.Size)) <= slack
}

// An embedding takes in the words of a .bin or .vec, and picks those whose
// vectors its sketch needs. Both formats pick the same ones.
type embedding struct {
	embeddingSketch
	f       *check.File
	seen    bounded.SeenSet
	weights []float32 // of the direction on which vectors are projected
	stride  uint64    // one word in so many is sampled
	picks   []pick    // the frequent words first
}

type pick struct {
	word   uint64
	vector []float32 // filled in by the caller of add
}

// newEmbedding starts on a file of about that many words.
func newEmbedding(f *check.File, dim int, words int64) *embedding {
	if promised, err := strconv.Atoi(f.Variant); err == nil && promised != dim {
		f.Add(ruleModelDim, 0, "the name promises %d dimensions, and the vectors have %d", promised, dim)
	}
	e := &embedding{embeddingSketch: embeddingSketch{Dim: dim}, f: f, weights: direction(dim), stride: uint64(max(words/sampledProbes, 1))}
	e.seen.Expected = min(words, f.Size/int64(2*dim)) // a header may claim anything, and a value takes two bytes or more
	return e
}

// add takes in the next word. It returns its pick, valid until the next call, or nil.
func (e *embedding) add(word []byte, line int64, repeated *check.Rule) *pick {
	hash := xxhash.Sum64(word)
	e.Count++
	e.All.add(hash)
	if !utf8.Valid(word) {
		e.f.Add(ruleModelEncoding, line, "the word %.40q is not valid UTF-8", string(word))
	}
	if !e.seen.Add(hash) {
		e.f.Add(repeated, line, "the word %.40q is listed again", string(word))
		return nil
	}
	if string(word) == EndOfLine {
		return nil
	}
	e.Words.Add(hash)
	if len(word) > vocabulary.LongestTop {
		return nil
	}
	if len(e.Top) < topWords {
		e.Top = append(e.Top, string(word))
	}
	frequent := len(e.picks) < frequentWords
	sampled := hash%e.stride == 0 && len(e.picks) < frequentWords+2*sampledProbes
	if !frequent && !sampled {
		return nil
	}
	e.picks = append(e.picks, pick{word: hash})
	return &e.picks[len(e.picks)-1]
}

// finishWords gives the file its facts, and a sketch with no vectors as yet.
func (e *embedding) finishWords(training *Training) {
	if e.seen.Forgot() {
		e.f.Add(check.RuleNotInspected, 0, "among more than %s words, one that repeats far from its first place is not noticed", humanize.Comma(bounded.SeenCapacity))
	}
	e.seen = bounded.SeenSet{}
	e.f.Facts = Facts{Words: e.Count, Dim: e.Dim, Training: training}
	e.f.Sketch = &e.embeddingSketch
}

// finishVectors completes the sketch, once every pick has its vector.
func (e *embedding) finishVectors() {
	var frequent [][]float32
	for i, p := range e.picks {
		e.Probes = append(e.Probes, e.probeOf(p.word, p.vector))
		if !(e.Probes[i].Size <= math.MaxFloat32) {
			e.f.Add(ruleModelNotFinite, 0, "a word's values are so large that their sum is infinite")
			e.Probes = nil
			return
		}
		if i < frequentWords {
			frequent = append(frequent, p.vector)
		}
	}
	e.Vectors = neighbourhoodOf(frequent)
	if e.Vectors != nil && e.Vectors.Spread < noSpread {
		e.f.Add(ruleModelCollapsed, 0, "the first %d words all have the same vector, or multiples of it", len(frequent))
	}
}

// reportUnreadable reports what stopped one of fastText's readers.
func reportUnreadable(f *check.File, err error) {
	switch {
	case errors.Is(err, ErrUnsupported):
		f.Add(check.RuleNotInspected, 0, "%v", err)
	case errors.Is(err, ErrTruncated):
		f.Add(ruleModelCut, 0, "%v", err)
	default:
		f.Add(ruleModelMalformed, 0, "%v", err)
	}
}
