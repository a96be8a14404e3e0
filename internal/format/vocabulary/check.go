package vocabulary

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/format/token"
)

var (
	ruleVocabularyRow = check.ErrorRule("vocabulary/bad-row", "A row of a vocabulary is not a token in UTF-8 with its numbers.",
		"correct the row, or export the table again as UTF-8 with plain numbers")
	ruleRepeatedToken = check.ErrorRule("vocabulary/repeated-token", "A token has more than one row.",
		"build the vocabulary again, with one row for each token")
	ruleImpossibleCounts = check.ErrorRule("vocabulary/impossible-counts", "A token is in no document, in more documents than it has occurrences, or in more than there are.",
		"check the order of the columns, or build the vocabulary again")
	ruleWeights = check.ErrorRule("vocabulary/weights", "No one number of documents N gives every weight, even allowing for rounding.",
		"build the vocabulary again, with each weight as log2((N + 0.5) / (ndocs + 0.5)) for its N documents")
	ruleRoundedWeights = check.WarningRule("vocabulary/rounded-weights", "The weights fit one number of documents only as rounded numbers, so that number may be known only roughly.",
		"export the table again with all the digits of its weights")
)

// A Sketch is what the rules between files, here and in other formats, need of a vocabulary.
type Sketch struct {
	Top       []check.WordCount  `json:"top"` // the most frequent first
	Words     bounded.WordSample `json:"words"`
	Documents Span               `json:"documents"`
	Merge     mergeSums          `json:"merge"`
	Emojis    uint64             `json:"emojis"` // the sum of its rows in an emoji table
}

const (
	// TopCount is the length of a sketch's Top.
	TopCount = 2000
	// LongestTop is the length in bytes of the longest word that Top may hold.
	LongestTop = 64
	// maxOccurrences is past any corpus, and keeps sums from overflowing.
	maxOccurrences = 1 << 40
)

func inspectVocabulary(f *check.File) {
	var (
		words, occurrences int64
		sketch             Sketch
		seen               = table.SeenSetFor(f.Subject)
		weights            weightGroups
		top                = bounded.Shortlist[check.WordCount]{Size: TopCount, Compare: func(a, b check.WordCount) int {
			if a.Count != b.Count {
				return cmp.Compare(b.Count, a.Count)
			}
			return strings.Compare(a.Word, b.Word)
		}}
	)
	whole := table.Inspect(f, NewReader, ruleVocabularyRow, func(e Entry, line int64) {
		hash := xxhash.Sum64String(e.Token)
		words++
		if !seen.Add(hash) {
			f.Add(ruleRepeatedToken, line, "the token %s repeats an earlier row", table.Show(e.Token))
		}
		switch {
		case e.Documents < 1 || e.Occurrences < e.Documents || e.Occurrences > maxOccurrences:
			f.Add(ruleImpossibleCounts, line, "the token %s cannot occur %d times in %d documents", table.Show(e.Token), e.Occurrences, e.Documents)
		case e.Weight < 0:
			f.Add(ruleImpossibleCounts, line, "the token %s has a negative weight, so it is in more documents than there are", table.Show(e.Token))
		default:
			occurrences += e.Occurrences
			weights.add(e, line)
		}
		if len(e.Token) <= LongestTop && top.Admits(check.WordCount{Word: e.Token, Count: e.Occurrences}) {
			top.Add(check.WordCount{Word: strings.Clone(e.Token), Count: e.Occurrences})
		}
		sketch.Words.Add(hash)
		sketch.Merge.add(hash, e, f.Region)
		sketch.Emojis += EmojiSum(e.Token, e.Documents)
	})
	if !whole {
		return
	}
	if seen.Forgot() {
		f.Add(check.RuleNotInspected, 0, "in more than %s rows, a token that repeats far from its first row is not noticed", humanize.Comma(bounded.SeenCapacity))
	}
	fit := weights.report(&f.Report)
	sketch.Top = top.List()
	sketch.Documents.Least, sketch.Documents.Most = fit.Range()
	if fit.Rounded() {
		f.Add(ruleRoundedWeights, 0, "the weights are rounded, and fit about %s documents", sketch.Documents)
	}
	f.Facts = Facts{Words: words, Occurrences: occurrences, Documents: fit.Documents()}
	f.Sketch = sketch
}

// A Span is the numbers of documents that fit a vocabulary: one, unless it is
// tiny or its weights are rounded, and none (zero) if its weights are wrong.
type Span struct {
	Least int64 `json:"least"`
	Most  int64 `json:"most"`
}

// Overlaps reports whether the spans could be of one number. An empty one could be any.
func (s Span) Overlaps(other Span) bool {
	return s.Most == 0 || other.Most == 0 || s.Least <= other.Most && other.Least <= s.Most
}

func (s Span) String() string { return humanize.Comma((s.Least + s.Most) / 2) }

// EmojiSum hashes what a token adds to the emoji table: its documents, once for
// each emoji in it. A region's tokens and its rows there have the same total.
func EmojiSum(text string, documents int64) (sum uint64) {
	for _, r := range text {
		if r >= utf8.RuneSelf && token.IsEmoji(r) {
			sum += bounded.Scramble(int64(r)) * uint64(documents)
		}
	}
	return sum
}
