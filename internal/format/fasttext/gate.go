package fasttext

import (
	"context"
	"math"
	"slices"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleNeighboursLost = check.ErrorRule("gate/neighbours-lost", "Frequent words no longer have the neighbours that they had, as when vectors are shuffled among the words.",
		"check that each word has its own vector, or if it is meant, lower gate.min_neighbours_kept in the collection")
	ruleSpreadLost = check.ErrorRule("gate/collapsed", "The vectors of frequent words lie far closer together than in the model that they replace.",
		"check the corpus, and train for as many epochs as before")
	ruleNotCompared = check.WarningRule("gate/not-compared", "A model starts with other words than the one that it replaces, so their neighbours cannot be compared.",
		"list the most frequent words first, as fastText does")
)

// gateEmbedding holds a .bin or a .vec against the one that it would replace.
func gateEmbedding(ctx context.Context, limits collection.Gate, old, replacement *check.Item) error {
	pair, err := sketched(ctx, old, replacement)
	if len(pair) < 2 {
		return err
	}
	before, after := pair[0], pair[1]
	vocabulary.GateWords(limits, replacement, before.wordList(), after.wordList())
	if before.Vectors != nil && after.Vectors != nil && before.Vectors.Spread >= noSpread {
		gateNeighbours(limits, before, after)
	}
	return nil
}

func (s *embeddingSketch) wordList() vocabulary.WordList {
	return vocabulary.WordList{Sample: s.Words, Top: s.Top}
}

// Training first moves all words one way, and only later apart. Until they are
// apart, which neighbours a word has is mostly chance, and how close together
// they lie varies a thousandfold.
const (
	settledRadius  = 1      // from this Radius on, the words are apart
	settledShrink  = 20     // the factor by which Spread may then fall
	anyShrink      = 10_000 // the factor by which it may fall before that
	luckDeviations = 4      // how many standard deviations above chance a likeness must be
)

func gateNeighbours(limits collection.Gate, before, after embeddingItem) {
	shared := map[byte]byte{} // from a word's index before to its index after
	for was, word := range before.Top[:before.Vectors.size()] {
		if is := slices.Index(after.Top[:after.Vectors.size()], word); is >= 0 {
			shared[byte(was)] = byte(is)
		}
	}
	if len(shared) < max(fewestWords, before.Vectors.size()/4) {
		after.Add(ruleNotCompared, 0, "it has near its top only %d of the first %d words of the model that it replaces", len(shared), before.Vectors.size())
		return
	}
	like := likenessOf(before.Vectors, after.Vectors, shared)
	// It is 1 if frequent words have the neighbours that they had, and 0 if they have no more of them than luck would give.
	after.Measure("neighbours_kept", like.kept)

	passes := func(like likeness, lenient bool) bool {
		luck := luckDeviations / math.Sqrt(float64(len(shared)))
		return like.kept >= limits.NeighboursKept() || lenient && (like.profile > luck || like.kept > luck/2)
	}
	// N-grams make up most of a word's vector, so a shuffle of the words' own rows
	// barely shows in it. Those rows are therefore compared apart.
	ownRows := before.ownRowsTrained() && after.OwnRows != nil
	rowsShuffled := before.All == after.All && before.Rows.Sum == after.Rows.Sum && before.Rows != after.Rows
	// The default limit would refuse sound retrainings of a model whose words are not yet apart.
	lenient := before.Vectors.Radius < settledRadius && limits.MinNeighboursKept == nil
	switch {
	case rowsShuffled:
		after.Add(ruleNeighboursLost, 0, "it has the words and the rows of the model that it replaces, but the rows in another order")
	case collapsed(before.Vectors, after.Vectors):
		after.Add(ruleSpreadLost, 0, "the directions of the frequent words have a variance of %.2g, where it was %.2g", after.Vectors.Spread, before.Vectors.Spread)
	case ownRows && collapsed(before.OwnRows, after.OwnRows):
		after.Add(ruleSpreadLost, 0, "the frequent words' own rows of the input matrix have a variance of %.2g, where it was %.2g", after.OwnRows.Spread, before.OwnRows.Spread)
	case !passes(like, lenient):
		after.Add(ruleNeighboursLost, 0, "the %d most frequent words keep %s of their neighbours, and must keep %s",
			len(shared), check.Percent(like.kept), check.Percent(limits.NeighboursKept()))
	case ownRows && !passes(likenessOf(before.OwnRows, after.OwnRows, shared), true):
		after.Add(ruleNeighboursLost, 0, "the frequent words' own rows of the input matrix keep no more of their neighbours than shuffled rows would")
	}
}

func collapsed(before, after *neighbourhood) bool {
	shrink := before.Spread / after.Spread
	return shrink > anyShrink || shrink > settledShrink && before.Radius >= settledRadius
}

// ownRowsTrained reports whether the words' own rows are clearly longer than
// the random ones that fastText starts from.
func (s *embeddingSketch) ownRowsTrained() bool {
	return s.OwnRows != nil && s.OwnRows.Radius > 1.4/math.Sqrt(3*float64(s.Dim))
}
