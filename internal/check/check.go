// Package check opens artifacts and says what is wrong with them.
//
// Each file is inspected alone, in one pass, which gives its facts, its
// findings and a small sketch. The rules between files then work from the
// sketches, so that a cached inspection spares reading a model again. The
// commands and the daemon run the same code.
//
// A rule stands above the code that applies it, in the files named for the
// first part of its ID: sample/rounded-ids is in sample_rounding.go. The rules
// of bin and vec are in fasttext_*.go, those of hdf5 in keras.go, and a gate
// that serves one format is with that format. inspect.go runs the rules for one
// file, set.go those between files, and result.go judges a folder.
package check

import (
	"context"

	"github.com/ingeotec/acervo/internal/release/collection"
)

// Version invalidates cached inspections. Raise it when a change to a reader,
// a rule or a sketch would give another Inspection of the same bytes.
const Version = 4

// A checker holds one format's rules. Any step but inspect may be nil.
type checker struct {
	// inspect reads one file. It need not read to the end, nor tell a failing
	// disk from bad data: Inspect sees to both.
	inspect func(*file)
	// between compares the format's artifacts with their partners in the set.
	between func(context.Context, *set) error
	// gate compares an artifact with the one that it would replace.
	gate func(ctx context.Context, limits collection.Gate, old, replacement *item) error
}

func checkerFor(format collection.Format) checker {
	return map[collection.Format]checker{
		collection.TweetIDs:    sampleChecker,
		collection.SourceIDs:   sourceIDsChecker,
		collection.Vocabulary:  vocabularyChecker,
		collection.Emojis:      emojisChecker,
		collection.CorpusStats: corpusStatsChecker,
		collection.FastTextBin: binChecker,
		collection.FastTextVec: vecChecker,
		collection.Keras:       kerasChecker,
		collection.WordPiece:   wordPieceChecker,
		collection.Safetensors: safetensorsChecker,
		collection.CoNLLU:      conlluChecker,
		collection.Card:        cardChecker,
		collection.Bytes:       {inspect: func(*file) {}},
	}[format]
}
