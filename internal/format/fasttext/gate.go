package check

import (
	"context"
	"math"
	"slices"

	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleWordsLost = errorRule("gate/words-lost", "A model or vocabulary lacks too many of the words of the one that it replaces.",
		"check the corpus and the tokenizer, or if it is meant, raise gate.max_words_lost in the collection")
	ruleNeighboursLost = errorRule("gate/neighbours-lost", "Frequent words no longer have the neighbours that they had, as when vectors are shuffled among the words.",
		"check that each word has its own vector, or if it is meant, lower gate.min_neighbours_kept in the collection")
	ruleSpreadLost = errorRule("gate/collapsed", "The vectors of frequent words lie far closer together than in the model that they replace.",
		"check the corpus, and train for as many epochs as before")
	ruleNotCompared = warningRule("gate/not-compared", "A model starts with other words than the one that it replaces, so their neighbours cannot be compared.",
		"list the most frequent words first, as fastText does")
)

// gateVocabulary holds a vocabulary against the one that it would replace.
func gateVocabulary(ctx context.Context, limits collection.Gate, old, replacement *item) error {
	var lists [2]wordList
	for i, it := range []*item{old, replacement} {
		sketch, err := sketchOf[vocabularySketch](ctx, it)
		if sketch == nil {
			return err
		}
		lists[i].wordSample = sketch.Words
		for _, w := range sketch.Top {
			lists[i].top = append(lists[i].top, w.Word)
		}
	}
	gateWords(limits, replacement, lists[0], lists[1])
	return nil
}

// gateEmbedding holds a .bin or a .vec against the one that it would replace.
func gateEmbedding(ctx context.Context, limits collection.Gate, old, replacement *item) error {
	pair, err := sketched(ctx, old, replacement)
	if len(pair) < 2 {
		return err
	}
	before, after := pair[0], pair[1]
	gateWords(limits, replacement, wordList{before.Words, before.Top}, wordList{after.Words, after.Top})
	if before.Vectors != nil && after.Vectors != nil && before.Vectors.Spread >= noSpread {
		gateNeighbours(limits, before, after)
	}
	return nil
}

// A wordList is what the gate needs to know of a file's words.
type wordList struct {
	wordSample
	top []string
}

const (
	// Words near the lowest count come and go with each sample of a language.
	// By default, such a turnover may reach that many times the limit.
	turnover  = 3
	coreWords = 100
)

func gateWords(limits collection.Gate, it *item, before, after wordList) {
	lost, limit := before.shareNotIn(&after.wordSample), limits.WordsLost()
	it.measures.WordsLost = &lost
	coreKept := !slices.ContainsFunc(before.top[:min(coreWords, len(before.top))], func(word string) bool {
		return !slices.Contains(after.top, word)
	})
	if limits.MaxWordsLost == nil && coreKept && float64(after.Count) >= (1-limit)*float64(before.Count) {
		limit *= turnover
	}
	if lost > limit {
		it.add(ruleWordsLost, 0, "it lacks %s of the words of the file that it replaces%s, and the limit is %s",
			percent(lost), firstWord(before.top, " (such as %.40q)", after.lacks), percent(limit))
	}
}

// Training first moves all words one way, and only later apart. Until they are
// apart, which neighbours a word has is mostly chance, and how close together
// they lie varies a thousandfold.
const (
	settledRadius  = 1
	settledShrink  = 20
	anyShrink      = 10_000
	luckDeviations = 4
)

func gateNeighbours(limits collection.Gate, before, after embeddingItem) {
	shared := map[byte]byte{}
	for was, word := range before.Top[:before.Vectors.size()] {
		if is := slices.Index(after.Top[:after.Vectors.size()], word); is >= 0 {
			shared[byte(was)] = byte(is)
		}
	}
	if len(shared) < max(fewestWords, before.Vectors.size()/4) {
		after.add(ruleNotCompared, 0, "it has near its top only %d of the first %d words of the model that it replaces", len(shared), before.Vectors.size())
		return
	}
	like := likenessOf(before.Vectors, after.Vectors, shared)
	after.measures.NeighboursKept = &like.kept

	passes := func(like likeness, lenient bool) bool {
		luck := luckDeviations / math.Sqrt(float64(len(shared)))
		return like.kept >= limits.NeighboursKept() || lenient && (like.profile > luck || like.kept > luck/2)
	}
	// N-grams make up most of a word's vector, and so can hide that its own row is another word's.
	ownRows := before.ownRowsTrained() && after.OwnRows != nil
	switch {
	case before.All == after.All && before.Rows.Sum == after.Rows.Sum && before.Rows != after.Rows:
		after.add(ruleNeighboursLost, 0, "it has the words and the rows of the model that it replaces, but the rows in another order")
	case collapsed(before.Vectors, after.Vectors):
		after.add(ruleSpreadLost, 0, "the directions of the frequent words have a variance of %.2g, where it was %.2g", after.Vectors.Spread, before.Vectors.Spread)
	case ownRows && collapsed(before.OwnRows, after.OwnRows):
		after.add(ruleSpreadLost, 0, "the frequent words' own rows of the input matrix have a variance of %.2g, where it was %.2g", after.OwnRows.Spread, before.OwnRows.Spread)
	case !passes(like, before.Vectors.Radius < settledRadius && limits.MinNeighboursKept == nil):
		after.add(ruleNeighboursLost, 0, "the %d most frequent words keep %s of their neighbours, and must keep %s",
			len(shared), percent(like.kept), percent(limits.NeighboursKept()))
	case ownRows && !passes(likenessOf(before.OwnRows, after.OwnRows, shared), true):
		after.add(ruleNeighboursLost, 0, "the frequent words' own rows of the input matrix keep no more of their neighbours than shuffled rows would")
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
