package check

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleVocabularyRow = errorRule("vocabulary/bad-row", "A row of a vocabulary is not a token in UTF-8 with its numbers.",
		"correct the row, or export the table again as UTF-8 with plain numbers")
	ruleRepeatedToken = errorRule("vocabulary/repeated-token", "A token has more than one row.",
		"build the vocabulary again, with one row for each token")
	ruleImpossibleCounts = errorRule("vocabulary/impossible-counts", "A token is in no document, in more documents than it has occurrences, or in more than there are.",
		"check the order of the columns, or build the vocabulary again")
	ruleWeights = errorRule("vocabulary/weights", "No one number of documents N gives every weight, even allowing for rounding.",
		"build the vocabulary again, with each weight as log2((N + 0.5) / (ndocs + 0.5)) for its N documents")
	ruleRoundedWeights = warningRule("vocabulary/rounded-weights", "The weights fit one number of documents only as rounded numbers, so that number may be known only roughly.",
		"export the table again with all the digits of its weights")
)

var vocabularyChecker = checker{inspect: inspectVocabulary, between: allIsTheMerge, gate: gateVocabulary}

// A WordCount is a token and its occurrences.
type WordCount struct {
	Word  string `json:"word"`
	Count int64  `json:"count"`
}

type vocabularySketch struct {
	Top       []WordCount `json:"top"` // the most frequent first
	Words     wordSample  `json:"words"`
	Documents span        `json:"documents"`
	Merge     mergeSums   `json:"merge"`
	Emojis    uint64      `json:"emojis"` // the sum of its rows in an emoji table
}

const (
	topCount   = 2000
	longestTop = 64 // bytes, which bounds the sketch
	// maxOccurrences is past any corpus, and keeps sums from overflowing.
	maxOccurrences = 1 << 40
)

func inspectVocabulary(f *file) {
	var (
		words, occurrences int64
		sketch             vocabularySketch
		seen               = seenSetFor(f.Subject)
		weights            weightCamps
		top                = shortlist[WordCount]{size: topCount, compare: func(a, b WordCount) int {
			if a.Count != b.Count {
				return cmp.Compare(b.Count, a.Count)
			}
			return strings.Compare(a.Word, b.Word)
		}}
	)
	whole := inspectTable(f, vocabulary.NewReader, ruleVocabularyRow, func(e vocabulary.Entry, line int64) {
		hash := xxhash.Sum64String(e.Token)
		words++
		if !seen.add(hash) {
			f.add(ruleRepeatedToken, line, "the token %s repeats an earlier row", table.Show(e.Token))
		}
		switch {
		case e.Documents < 1 || e.Occurrences < e.Documents || e.Occurrences > maxOccurrences:
			f.add(ruleImpossibleCounts, line, "the token %s cannot occur %d times in %d documents", table.Show(e.Token), e.Occurrences, e.Documents)
		case e.Weight < 0:
			f.add(ruleImpossibleCounts, line, "the token %s has a negative weight, so it is in more documents than there are", table.Show(e.Token))
		default:
			occurrences += e.Occurrences
			weights.add(e, line)
		}
		if len(e.Token) <= longestTop && top.admits(WordCount{e.Token, e.Occurrences}) {
			top.add(WordCount{strings.Clone(e.Token), e.Occurrences})
		}
		sketch.Words.add(hash)
		sketch.Merge.add(hash, e, f.Region)
		sketch.Emojis += emojiSum(e.Token, e.Documents)
	})
	if !whole {
		return
	}
	if seen.forgot {
		f.add(ruleNotInspected, 0, "in more than %s rows, a token that repeats far from its first row is not noticed", humanize.Comma(seenCapacity))
	}
	fit := weights.report(&f.report)
	sketch.Top = top.list()
	sketch.Documents.Least, sketch.Documents.Most = fit.Range()
	if fit.Rounded() {
		f.add(ruleRoundedWeights, 0, "the weights are rounded, and fit about %s documents", sketch.Documents)
	}
	f.facts.Words, f.facts.Occurrences, f.facts.Documents, f.sketch = words, occurrences, fit.Documents(), sketch
}

// A span is the numbers of documents that fit a vocabulary: one, unless it is
// tiny or its weights are rounded, and none (zero) if its weights are wrong.
type span struct {
	Least int64 `json:"least"`
	Most  int64 `json:"most"`
}

// holds reports whether the spans could be of one number. An empty one could be any.
func (s span) holds(other span) bool {
	return s.Most == 0 || other.Most == 0 || s.Least <= other.Most && other.Least <= s.Most
}

func (s span) String() string { return humanize.Comma((s.Least + s.Most) / 2) }

// weightCamps sorts rows into the few camps that agree on a number of
// documents, so that the blame falls on the minority, even at the first row.
type weightCamps struct {
	camps []camp // by first line; the last takes every row that fits no other
	rows  int64
}

type camp struct {
	fit        vocabulary.Fit
	rows, line int64
	first      vocabulary.Entry
}

const maxCamps = 8

func (w *weightCamps) add(e vocabulary.Entry, line int64) {
	w.rows++
	for i := range w.camps {
		if c := &w.camps[i]; c.rows > 0 && c.fit.Add(e) {
			c.rows++
			return
		}
	}
	if len(w.camps) < maxCamps {
		c := camp{line: line, first: e}
		if c.fit.Add(e) {
			c.rows++
		}
		w.camps = append(w.camps, c)
	}
}

// report blames the rows outside the largest camp, and returns its fit if it has most of them.
func (w *weightCamps) report(r *report) vocabulary.Fit {
	if len(w.camps) == 0 {
		return vocabulary.Fit{}
	}
	largest := slices.MaxFunc(w.camps, func(a, b camp) int { return cmp.Compare(a.rows, b.rows) })
	if largest.rows == w.rows {
		return largest.fit
	}
	if largest.rows <= w.rows/2 {
		r.add(ruleWeights, w.camps[0].line, "no one number of documents gives even half of the %s weights", humanize.Comma(w.rows))
		return vocabulary.Fit{}
	}
	odd, total := w.camps[slices.IndexFunc(w.camps, func(c camp) bool { return c.line != largest.line })], largest.fit.Documents()
	r.addMany(ruleWeights, odd.line, w.rows-largest.rows, "the token %s has the weight %v, but the %s documents that fit the other rows give %v",
		table.Show(odd.first.Token), odd.first.Weight, humanize.Comma(total), vocabulary.Weight(total, odd.first.Documents))
	return largest.fit
}

// A Preview is a glimpse of a table's content.
type Preview struct {
	Words  []WordCount  `json:"top"`    // of a vocabulary: up to 2,000, the most frequent first
	Months []MonthCount `json:"months"` // of a list of tweet IDs: those that have any, in order
}

// PreviewOf returns what the inspection of a vocabulary or a list of tweet IDs
// kept of it. For a file of another format it is empty.
func PreviewOf(format collection.Format, inspection Inspection) (preview Preview, err error) {
	if isTable(format) && inspection.Sketch != nil {
		err = json.Unmarshal(inspection.Sketch, &preview)
	}
	return preview, err
}
