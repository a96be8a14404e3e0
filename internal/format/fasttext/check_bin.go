package check

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/tensor"
	"github.com/ingeotec/acervo/internal/release"
)

const trainAgain = "train it again, or take the file as fastText saved it"

var (
	ruleBinRepeated  = errorRule("bin/repeated-word", "A word is in a model's dictionary twice, so one of its rows cannot be reached.", trainAgain)
	ruleBinTrailing  = warningRule("bin/trailing-bytes", "Bytes follow the end of a model. fastText ignores them.", "copy or download it again")
	ruleBinCounts    = warningRule("bin/counts", "A model's word counts are out of order, below its -minCount, or more in all than its corpus had.", trainAgain)
	ruleBinOneLine   = warningRule("bin/no-end-of-line", "A model lacks the word </s>, so its corpus had next to no line ends.", "train it on a corpus with one text a line")
	ruleBinUntrained = warningRule("bin/untrained", "A model's output matrix is all zeros, as it is before training.", trainAgain)
)

var binChecker = checker{inspect: inspectBin, between: embeddingsAgree, gate: gateEmbedding}

// A binScan is one pass over a .bin. The dictionary comes first, so by the
// time that the matrices go by it is known which rows to keep.
type binScan struct {
	*embedding
	r *fasttext.BinReader

	// Each gives its vectors in the order of the picks.
	vectors, ownRows, outputRows fasttext.Means
	ids                          []int // of the Top words

	finite, trained bool
}

func inspectBin(f *file) {
	r, err := fasttext.NewBinReader(f.r, f.Size)
	if err != nil {
		unreadable(f, err)
		return
	}
	s := &binScan{embedding: newEmbedding(f, int(r.Dim), int64(r.Words)), r: r, finite: true}
	if err := s.readDictionary(); err != nil {
		unreadable(f, err)
		return
	}
	s.finishWords()
	f.facts.Training = trainingOf(r.Header)
	excess, err := r.ReadMatrices(s.input, s.output)
	if err != nil {
		unreadable(f, err)
		return
	}
	if excess > 0 {
		f.add(ruleBinTrailing, 0, "%s bytes follow the output matrix", humanize.Comma(excess))
	}
	if !s.trained {
		f.add(ruleBinUntrained, 0, "the output matrix is all zeros")
	}
	if s.finite {
		s.finish()
	}
}

func trainingOf(h fasttext.Header) *release.Training {
	return &release.Training{
		Version: h.Version, Model: h.Architecture.String(), Loss: h.Loss.String(), Epochs: h.Epochs, Window: h.Window,
		MinCount: h.MinCount, Negatives: h.Negatives, WordNgrams: h.WordNgrams, Buckets: h.Buckets, MinN: h.MinN, MaxN: h.MaxN,
		LRUpdateRate: h.LRUpdateRate, Sampling: float32(h.Sampling), Tokens: h.Tokens, Labels: h.Labels,
	}
}

func (s *binScan) readDictionary() error {
	var total float64
	previous, endOfLine := int64(math.MaxInt64), false
	for {
		entry, err := s.r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if entry.Label {
			continue
		}
		if entry.Count > previous || entry.Count < int64(s.r.MinCount) {
			s.f.add(ruleBinCounts, 0, "the count of %.40q, %d, is above that of the word before it or below -minCount", string(entry.Word), entry.Count)
		}
		previous, total = entry.Count, total+float64(entry.Count)
		endOfLine = endOfLine || string(entry.Word) == fasttext.EndOfLine
		s.addEntry(entry)
	}
	if total > float64(s.r.Tokens) {
		s.f.add(ruleBinCounts, 0, "the counts add up to more than the corpus's %s tokens", humanize.Comma(s.r.Tokens))
	}
	if !endOfLine {
		s.f.add(ruleBinOneLine, 0, "the dictionary has no %s", fasttext.EndOfLine)
	}
	return nil
}

func (s *binScan) addEntry(entry fasttext.Entry) {
	picked := s.add(entry.Word, 0, ruleBinRepeated) != nil
	if len(s.Counts) < len(s.Top) {
		s.Counts, s.ids = append(s.Counts, entry.Count), append(s.ids, entry.ID)
	}
	if !picked {
		return
	}
	s.vectors.Want(s.r.AppendRows(nil, entry.ID, entry.Word)...)
	if len(s.picks) <= frequentWords {
		s.ownRows.Want(int64(entry.ID))
	}
	if len(s.picks) <= outputProbes && s.r.Architecture != fasttext.Supervised {
		s.outputRows.Want(int64(entry.ID))
	}
}

func (s *binScan) input(block fasttext.Block) {
	s.scan("input", block)
	for row := range slices.Chunk(block.Data, 4*s.Dim) {
		s.Rows.add(xxhash.Sum64(row[:min(len(row), 8)]))
	}
	s.vectors.Take(block)
	s.ownRows.Take(block)
}

func (s *binScan) output(block fasttext.Block) {
	s.trained = !s.scan("output", block).AllZero || s.trained
	s.outputRows.Take(block)
}

func (s *binScan) scan(matrix string, block fasttext.Block) tensor.Summary {
	summary := tensor.F32.Summarize(block.Data)
	if summary.NonFinite == 0 {
		return summary
	}
	row := block.First
	for tensor.F32.Summarize(block.Row(row)).NonFinite == 0 {
		row++
	}
	s.f.addMany(ruleModelNotFinite, 0, summary.NonFinite, "row %d of the %s matrix%s holds a NaN or an infinity", row, matrix, s.owner(matrix, row))
	s.finite = false
	return summary
}

// owner says whose a row is, as far as that is still known.
func (s *binScan) owner(matrix string, row int64) string {
	switch i, frequent := slices.BinarySearch(s.ids, int(row)); {
	case matrix == "output" && s.r.Architecture == fasttext.Supervised:
		return " (a label's)"
	case frequent:
		return fmt.Sprintf(" (the word %.40q)", s.Top[i])
	case row >= int64(s.r.Words):
		return " (character n-grams)"
	}
	return " (a word's)"
}

func (s *binScan) finish() {
	for i, vector := range s.vectors.Vectors() {
		s.picks[i].vector = vector
	}
	s.finishVectors()
	for i, row := range s.outputRows.Vectors() {
		s.Output = append(s.Output, probeOf(s.picks[i].word, row))
	}
	if s.r.MaxN > 0 {
		s.OwnRows = neighbourhoodOf(s.ownRows.Vectors())
	}
}
