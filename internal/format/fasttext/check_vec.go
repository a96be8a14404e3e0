package check

import (
	"errors"
	"io"

	"github.com/cespare/xxhash/v2"

	"github.com/ingeotec/acervo/internal/format/fasttext"
)

const exportAgain = "write the .vec again from its .bin with `acervo export vec`"

var (
	ruleVecWidth    = errorRule("vec/row-width", "A row of a .vec has more or fewer numbers than the dimension.", exportAgain)
	ruleVecNumber   = errorRule("vec/bad-number", "A value of a .vec is not a decimal number.", exportAgain)
	ruleVecRepeated = warningRule("vec/repeated-word", "A word has more than one row, and readers differ in which they keep.", exportAgain)
	ruleVecZero     = warningRule("vec/zero-vector", "A word's vector is all zeros, so it has no cosine with any other.", "if its .bin has the same, training never reached the word: train for more epochs, or with a higher -minCount")
	ruleVecWindows  = warningRule("vec/windows-text", "A .vec has a byte order mark or CRLF line ends, which some readers refuse.", exportAgain)
	ruleVecNoHeader = warningRule("vec/no-header", "A .vec does not start with its number of words and its dimension, so fastText cannot load it, and lost rows do not show.", exportAgain)
	ruleVecPadded   = warningRule("vec/padded", "Several spaces follow a word. gensim refuses that, and a known script that writes so dumps the output matrix, not the word vectors.", exportAgain)
	ruleVecBlank    = warningRule("vec/blank-line", "A .vec has an empty line, which some readers refuse.", exportAgain)
	ruleVecUnended  = warningRule("vec/no-final-newline", "The last line of a .vec has no line end, so its last number may be cut short.", exportAgain)
)

var vecChecker = checker{inspect: inspectVec, gate: gateEmbedding}

// typicalNumber is the length of a number with its space, for guessing how many rows a file has.
const typicalNumber = 9

func inspectVec(f *file) {
	r, err := fasttext.NewVecReader(f.r)
	if err != nil {
		unreadable(f, err)
		return
	}
	words := r.Words
	if r.Headerless {
		words = f.Size / int64(typicalNumber*(r.Dim+1))
	}
	e, sound := newEmbedding(f, r.Dim, words), true
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			unreadable(f, err)
			return
		}
		e.Rows.add(xxhash.Sum64(row.Start(64)))
		if p := e.add(row.Word, row.Line, ruleVecRepeated); p != nil {
			p.vector, err = row.Vector()
		} else {
			err = row.Validate()
		}
		switch {
		case err != nil && r.Unterminated && r.Words >= e.Count && !errors.Is(err, fasttext.ErrNotFinite):
			f.add(ruleModelCut, row.Line, "the header promises %d words, and the file ends in the middle of number %d", r.Words, e.Count)
			return
		case err != nil:
			f.add(ruleForRow(err), row.Line, "%v", err)
			sound = false
		case row.Zero():
			f.add(ruleVecZero, row.Line, "the vector of %.40q is zero", string(row.Word))
		}
	}
	reportDialect(f, r.Dialect)
	if e.finishWords(); sound {
		e.finishVectors()
	}
}

func ruleForRow(err error) *Rule {
	switch {
	case errors.Is(err, fasttext.ErrWidth):
		return ruleVecWidth
	case errors.Is(err, fasttext.ErrNotFinite):
		return ruleModelNotFinite
	}
	return ruleVecNumber
}

func reportDialect(f *file, d fasttext.Dialect) {
	if d.BOM {
		f.add(ruleVecWindows, 1, "the file starts with a byte order mark")
	} else if d.CRLF {
		f.add(ruleVecWindows, 0, "lines end in CRLF")
	}
	if d.Headerless {
		f.add(ruleVecNoHeader, 1, "the first line is already a word and its vector")
	}
	if d.Padded {
		f.add(ruleVecPadded, 0, "several spaces follow the words, which gensim refuses, and which often marks a dump of the output matrix")
	}
	if d.BlankLine > 0 {
		f.add(ruleVecBlank, d.BlankLine, "the line is empty")
	}
	if d.Unterminated {
		f.add(ruleVecUnended, 0, "the last line has no line end, so its last number may be cut short")
	}
}
