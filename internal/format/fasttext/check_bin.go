package fasttext

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/tensor"
)

const trainAgain = "train it again, or take the file as fastText saved it"

var (
	ruleBinRepeated  = check.ErrorRule("bin/repeated-word", "A word is in a model's dictionary twice, so one of its rows cannot be reached.", trainAgain)
	ruleBinEmptyWord = check.WarningRule("bin/empty-word", "A word of a model is the empty text, as when gensim is given texts that were split at each space. A .vec cannot hold it.", "drop the empty tokens from the corpus, and train it again")
	ruleBinTrailing  = check.WarningRule("bin/trailing-bytes", "Bytes follow the end of a model. fastText ignores them.", "copy or download it again")
	ruleBinCounts    = check.WarningRule("bin/counts", "A model's word counts are out of order, below its -minCount, or more in all than its corpus had.", trainAgain)
	ruleBinOneLine   = check.WarningRule("bin/no-end-of-line", "A model lacks the word </s>, so its corpus had next to no line ends.", "train it on a corpus with one text a line")
	ruleBinUntrained = check.WarningRule("bin/untrained", "A model's output matrix is all zeros, as it is before training.", trainAgain)
)

// A binScan is one pass over a .bin. The dictionary comes first, so by the
// time that the matrices go by it is known which rows to keep.
type binScan struct {
	*embedding
	r *BinReader

	// Each gives its vectors in the order of the picks.
	vectors, ownRows, outputRows Means
	ids                          []int // of the Top words

	tally binTally

	finite, trained bool
}

func inspectBin(f *check.File) {
	r, err := NewBinReader(f.Reader, f.Size)
	if err != nil {
		reportUnreadable(f, err)
		return
	}
	s := &binScan{embedding: newEmbedding(f, int(r.Dim), int64(r.Words)), r: r, finite: true}
	s.tally.weights = s.weights
	if err := s.readDictionary(); err != nil {
		reportUnreadable(f, err)
		return
	}
	s.finishWords(trainingOf(r.Header))
	// The file's size bounds this, whatever its header claims.
	s.tally.expectRows(&r.Header, min(r.inputRows(), f.Size/int64(4*r.Dim)))
	excess, err := r.ReadMatrices(s.input, s.output)
	if err != nil {
		reportUnreadable(f, err)
		return
	}
	if excess > 0 {
		f.Add(ruleBinTrailing, 0, "%s bytes follow the output matrix", humanize.Comma(excess))
	}
	if !s.trained {
		f.Add(ruleBinUntrained, 0, "the output matrix is all zeros")
	}
	if s.finite {
		s.finish()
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
			s.f.Add(ruleBinCounts, 0, "the count of %.40q, %d, is above that of the word before it or below -minCount", string(entry.Word), entry.Count)
		}
		previous = entry.Count
		total += float64(entry.Count)
		endOfLine = endOfLine || string(entry.Word) == EndOfLine
		s.addEntry(entry)
	}
	if total > float64(s.r.Tokens) {
		s.f.Add(ruleBinCounts, 0, "the counts add up to more than the corpus's %s tokens", humanize.Comma(s.r.Tokens))
	}
	if !endOfLine {
		s.f.Add(ruleBinOneLine, 0, "the dictionary has no %s", EndOfLine)
	}
	return nil
}

func (s *binScan) addEntry(entry Entry) {
	if len(entry.Word) == 0 {
		s.f.Add(ruleBinEmptyWord, 0, "word %d of the dictionary is empty", entry.ID+1)
	}
	s.tally.addWord(entry.Word)
	picked := s.add(entry.Word, 0, ruleBinRepeated) != nil
	if len(s.Counts) < len(s.Top) {
		s.Counts = append(s.Counts, entry.Count)
		s.ids = append(s.ids, entry.ID)
	}
	if !picked {
		return
	}
	s.vectors.Want(s.r.AppendRows(nil, entry.ID, entry.Word)...)
	if len(s.picks) <= frequentWords {
		s.ownRows.Want(int64(entry.ID))
	}
	if len(s.picks) <= outputProbes && s.r.Architecture != Supervised {
		s.outputRows.Want(int64(entry.ID))
	}
}

func (s *binScan) input(block Block) {
	s.scan("input", block)
	for row := range slices.Chunk(block.Data, 4*s.Dim) {
		s.Rows.add(xxhash.Sum64(row[:min(len(row), 8)]))
		s.tally.addRow(row)
	}
	s.vectors.Take(block)
	s.ownRows.Take(block)
}

func (s *binScan) output(block Block) {
	if summary := s.scan("output", block); !summary.AllZero {
		s.trained = true
	}
	s.outputRows.Take(block)
}

func (s *binScan) scan(matrix string, block Block) tensor.Summary {
	summary := tensor.F32.Summarize(block.Data)
	if summary.NonFinite == 0 {
		return summary
	}
	row := block.First
	for tensor.F32.Summarize(block.Row(row)).NonFinite == 0 {
		row++
	}
	s.f.AddMany(ruleModelNotFinite, 0, summary.NonFinite, "row %d of the %s matrix%s holds a NaN or an infinity", row, matrix, s.owner(matrix, row))
	s.finite = false
	return summary
}

// owner says in parentheses what a row stands for. Only frequent words are remembered by name.
func (s *binScan) owner(matrix string, row int64) string {
	switch i, frequent := slices.BinarySearch(s.ids, int(row)); {
	case matrix == "output" && s.r.Architecture == Supervised:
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
	s.Sums = s.tally.sums(&s.r.Header)
	for i, row := range s.outputRows.Vectors() {
		s.Output = append(s.Output, s.probeOf(s.picks[i].word, row))
	}
	if s.r.MaxN > 0 {
		s.OwnRows = neighbourhoodOf(s.ownRows.Vectors())
	}
}
