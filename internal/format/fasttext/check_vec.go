package fasttext

import (
	"errors"
	"io"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/ingeotec/acervo/internal/check"
)

const exportAgain = "write the .vec again from its .bin with `acervo export vec`"

var (
	ruleVecWidth    = check.ErrorRule("vec/row-width", "A row of a .vec has more or fewer numbers than the dimension.", exportAgain)
	ruleVecNumber   = check.ErrorRule("vec/bad-number", "A value of a .vec is not a decimal number.", exportAgain)
	ruleVecAbsurd   = check.ErrorRule("vec/absurd-row", "Some vectors of a .vec are far longer than all the others, which training does not bring about.", exportAgain)
	ruleVecRepeated = check.WarningRule("vec/repeated-word", "A word has more than one row, and readers differ in which they keep.", exportAgain)
	ruleVecZero     = check.WarningRule("vec/zero-vector", "A word's vector is all zeros, so it has no cosine with any other.", "if its .bin has the same, training never reached the word: train for more epochs, or with a higher -minCount")
	ruleVecWindows  = check.WarningRule("vec/windows-text", "A .vec has a byte order mark or CRLF line ends, which some readers refuse.", exportAgain)
	ruleVecNoHeader = check.WarningRule("vec/no-header", "A .vec does not start with its number of words and its dimension, so fastText cannot load it, and lost rows do not show.", exportAgain)
	ruleVecPadded   = check.WarningRule("vec/padded", "Several spaces follow a word. gensim refuses that, and a known script that writes so dumps the output matrix, not the word vectors.", exportAgain)
	ruleVecBlank    = check.WarningRule("vec/blank-line", "A .vec has an empty line, which some readers refuse.", exportAgain)
	ruleVecUnended  = check.WarningRule("vec/no-final-newline", "The last line of a .vec has no line end, so its last number may be cut short.", exportAgain)
)

// typicalNumber is the length of a number with its space, for guessing how many rows a file has.
const typicalNumber = 9

func inspectVec(f *check.File) {
	r, err := NewVecReader(f.Reader)
	if err != nil {
		reportUnreadable(f, err)
		return
	}
	words := r.Words
	if r.Headerless {
		words = f.Size / int64(typicalNumber*(r.Dim+1))
	}
	e := newEmbedding(f, r.Dim, words)
	tally := &vecTally{weights: e.weights}
	scratch := make([]float32, 0, r.Dim)
	sound := true
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			reportUnreadable(f, err)
			return
		}
		e.Rows.add(xxhash.Sum64(row.Start(64)))
		vector, err := row.AppendVector(scratch)
		if p := e.add(row.Word, row.Line, ruleVecRepeated); p != nil {
			p.vector = slices.Clone(vector)
		}
		switch {
		case err != nil && r.Unterminated && r.Words >= e.Count && !errors.Is(err, ErrNotFinite):
			f.Add(ruleModelCut, row.Line, "the header promises %d words, and the file ends in the middle of number %d", r.Words, e.Count)
			return
		case err != nil:
			f.Add(ruleForRow(err), row.Line, "%v", err)
			sound = false
		default:
			if zero := tally.add(row, vector); zero {
				f.Add(ruleVecZero, row.Line, "the vector of %.40q is zero", string(row.Word))
			}
		}
	}
	reportDialect(f, r.Dialect)
	e.finishWords(nil)
	if count, line := tally.absurdRows(); count > 0 {
		f.AddMany(ruleVecAbsurd, line, count, "the vector is over 32 times as long as those of the ordinary rows")
	}
	if sound {
		e.Sums = tally.sums.groups(e.Count)
		e.Squares = tally.squares.groups(e.Count)
		e.finishVectors()
	}
}

func ruleForRow(err error) *check.Rule {
	switch {
	case errors.Is(err, ErrWidth):
		return ruleVecWidth
	case errors.Is(err, ErrNotFinite):
		return ruleModelNotFinite
	}
	return ruleVecNumber
}

func reportDialect(f *check.File, d Dialect) {
	if d.BOM {
		f.Add(ruleVecWindows, 1, "the file starts with a byte order mark")
	} else if d.CRLF {
		f.Add(ruleVecWindows, 0, "lines end in CRLF")
	}
	if d.Headerless {
		f.Add(ruleVecNoHeader, 1, "the first line is already a word and its vector")
	}
	if d.Padded {
		f.Add(ruleVecPadded, 0, "several spaces follow the words, which gensim refuses, and which often marks a dump of the output matrix")
	}
	if d.BlankLine > 0 {
		f.Add(ruleVecBlank, d.BlankLine, "the line is empty")
	}
	if d.Unterminated {
		f.Add(ruleVecUnended, 0, "the last line has no line end, so its last number may be cut short")
	}
}
