package collection

// A Format says how a kind's files are read and checked.
type Format string

// The formats.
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

// Formats lists every format.
var Formats = []Format{
	TweetIDs, SourceIDs, Vocabulary, Emojis, CorpusStats, FastTextBin, FastTextVec,
	Keras, WordPiece, Safetensors, CoNLLU, Card, Bytes,
}
