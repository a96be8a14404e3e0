package check

import (
	"errors"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/fasttext"
)

// The rules that a .bin and a .vec share.
var (
	ruleModelCut = errorRule("fasttext/truncated", "A .bin or .vec ends before all that its header promises.",
		"copy or download it again")
	ruleModelMalformed = errorRule("fasttext/malformed", "A .bin or .vec is not laid out as fastText writes it.",
		"check that it is the right file, and save or copy it again")
	ruleModelDim = errorRule("fasttext/dimension", "The vectors do not have the dimension that the file's name promises.",
		"rename the file, or train it again with the right -dim")
	ruleModelNotFinite = errorRule("fasttext/not-finite", "A value of a model is NaN or infinite.",
		"copy it again, or if training diverged, train it with a lower -lr")
	ruleModelCollapsed = errorRule("fasttext/collapsed", "The most frequent words all have vectors of one direction, or zero, so none is nearer to a word than another.",
		"train it again, and check the step that wrote the file")
	ruleModelEncoding = warningRule("fasttext/invalid-utf8", "A word is not valid UTF-8, which fastText accepts and gensim by default does not.",
		"convert the corpus to UTF-8 and train again")
)

// An embeddingSketch stands for a .bin or a .vec. It leaves fasttext.EndOfLine
// out of all but Count and the hashes, since it is no word and gensim gives it a vector of its own.
type embeddingSketch struct {
	Dim   int        `json:"dim"`
	Count int64      `json:"count"`
	All   listHash   `json:"all"`           // of the words
	Rows  listHash   `json:"rows,omitzero"` // of the first values of each row, in a .bin of the input matrix
	Words wordSample `json:"words"`

	Top    []string `json:"top"`              // the first words, which fastText makes the most frequent
	Counts []int64  `json:"counts,omitempty"` // theirs, in a .bin

	Probes packed[probe] `json:"probes"`           // of the frequent words, and of a sample of the rest
	Output packed[probe] `json:"output,omitempty"` // of some rows of a .bin's output matrix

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
	h.Sequence = scramble(int64(h.Sequence ^ hash))
}

const (
	topWords      = 1000
	sampledProbes = 1024 // all but certain to meet a fault in one vector of a hundred
	outputProbes  = 64
)

// A probe is a checksum of a word's vector that survives rounding.
type probe struct {
	Word uint64 // its hash
	// Sum adds the components up under fixed, scattered weights; Size adds up their sizes.
	Sum, Size float32
}

func probeOf(word uint64, vector []float32) probe {
	var sum, size float64
	for i, x := range vector {
		scatter := int32(scramble(int64(i + 1)))
		sum += float64(x) * (math.Copysign(0.5, float64(scatter)) + float64(scatter)/(1<<32))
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
	f      *file
	seen   seenSet
	stride uint64 // one word in so many is sampled
	picks  []pick // the frequent words first
}

type pick struct {
	word   uint64
	vector []float32 // which the format fills in
}

// newEmbedding starts on a file of about that many words.
func newEmbedding(f *file, dim int, words int64) *embedding {
	if promised, err := strconv.Atoi(f.Variant); err == nil && promised != dim {
		f.add(ruleModelDim, 0, "the name promises %d dimensions, and the vectors have %d", promised, dim)
	}
	return &embedding{embeddingSketch: embeddingSketch{Dim: dim}, f: f, stride: uint64(max(words/sampledProbes, 1))}
}

// add takes in the next word. It returns its pick, valid until the next call, or nil.
func (e *embedding) add(word []byte, line int64, repeated *Rule) *pick {
	hash := xxhash.Sum64(word)
	e.Count++
	e.All.add(hash)
	if !utf8.Valid(word) {
		e.f.add(ruleModelEncoding, line, "the word %.40q is not valid UTF-8", string(word))
	}
	if !e.seen.add(hash) {
		e.f.add(repeated, line, "the word %.40q is listed again", string(word))
		return nil
	}
	if string(word) == fasttext.EndOfLine {
		return nil
	}
	e.Words.add(hash)
	if len(word) > longestTop {
		return nil
	}
	if len(e.Top) < topWords {
		e.Top = append(e.Top, string(word))
	}
	if len(e.picks) >= frequentWords && (hash%e.stride != 0 || len(e.picks) >= frequentWords+2*sampledProbes) {
		return nil
	}
	e.picks = append(e.picks, pick{word: hash})
	return &e.picks[len(e.picks)-1]
}

// finishWords gives the file its facts, and a sketch with no vectors as yet.
func (e *embedding) finishWords() {
	if e.seen.forgot {
		e.f.add(ruleNotInspected, 0, "among more than %s words, one that repeats far from its first place is not noticed", humanize.Comma(seenCapacity))
	}
	e.seen = seenSet{}
	e.f.facts.Words, e.f.facts.Dim, e.f.sketch = e.Count, e.Dim, &e.embeddingSketch
}

// finishVectors completes the sketch, once every pick has its vector.
func (e *embedding) finishVectors() {
	var frequent [][]float32
	for i, p := range e.picks {
		e.Probes = append(e.Probes, probeOf(p.word, p.vector))
		if !(e.Probes[i].Size <= math.MaxFloat32) {
			e.f.add(ruleModelNotFinite, 0, "a word's values are so large that their sum is infinite")
			e.Probes = nil
			return
		}
		if i < frequentWords {
			frequent = append(frequent, p.vector)
		}
	}
	if e.Vectors = neighbourhoodOf(frequent); e.Vectors != nil && e.Vectors.Spread < noSpread {
		e.f.add(ruleModelCollapsed, 0, "the first %d words all have the same vector, or multiples of it", len(frequent))
	}
}

// unreadable reports what stopped one of fastText's readers.
func unreadable(f *file, err error) {
	switch {
	case errors.Is(err, fasttext.ErrUnsupported):
		f.add(ruleNotInspected, 0, "%v", err)
	case errors.Is(err, fasttext.ErrTruncated):
		f.add(ruleModelCut, 0, "%v", err)
	default:
		f.add(ruleModelMalformed, 0, "%v", err)
	}
}
