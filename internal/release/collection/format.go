package collection

import (
	"fmt"
	"slices"
)

// A Format names the way in which a kind's files are read and checked. The
// formats themselves are in package format, of which this one knows nothing.
type Format string

// ValidateFormats reports the first kind whose format is not among the known ones.
func (c *Collection) ValidateFormats(known []Format) error {
	for i, kind := range c.Kinds {
		if !slices.Contains(known, kind.Format) {
			return at(fmt.Errorf("kind %s: unknown format %q; use one of %v", kind.Name, kind.Format, known), "kinds", i, "format")
		}
	}
	return nil
}

// Names that some callers have yet to take from the formats' own packages.
const (
	TweetIDs    Format = "tweet-ids"    // a sample of a region's tweets
	SourceIDs   Format = "source-ids"   // every tweet behind a region's vocabulary
	Vocabulary  Format = "vocabulary"   // tokens with their counts and weights
	Emojis      Format = "emojis"       // emoji counts by region
	CorpusStats Format = "corpus-stats" // users, tweets and tokens by region
	FastTextBin Format = "fasttext-bin"
	FastTextVec Format = "fasttext-vec"
	Keras       Format = "keras"     // a Keras 2 model in HDF5
	WordPiece   Format = "wordpiece" // the vocabulary of the Keras models
	Safetensors Format = "safetensors"
	CoNLLU      Format = "conllu"
	Card        Format = "card"  // describes the artifacts whose path has the same stem
	Bytes       Format = "bytes" // anything else
)
