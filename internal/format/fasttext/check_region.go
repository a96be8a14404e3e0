package check

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/release/collection"
)

var ruleModelRegion = errorRule("fasttext/other-region", "A model's words and their counts do not fit its region's vocabulary, so one of the two was made from other text.",
	"check the names of both files, or make both from the same corpus")

// modelsFitVocabulary needs no other region's vocabulary, but uses them to say whose a model may be.
func modelsFitVocabulary(ctx context.Context, s *set, models []embeddingItem, vocabularies []*item) error {
	if len(vocabularies) != 1 { // of several, it is not known which a model is from
		return nil
	}
	own := vocabularies[0]
	for _, m := range models {
		if !anyFresh(m.item, own) {
			continue
		}
		sketch, err := sketchOf[vocabularySketch](ctx, own)
		if sketch == nil {
			return err
		}
		reason := misfit(m.embeddingSketch, sketch)
		if reason == "" {
			continue
		}
		likely, err := likelyRegion(ctx, s, m.embeddingSketch)
		if err != nil {
			return err
		}
		firstFresh(m.item, own).add(ruleModelRegion, 0, "%s does not fit %s%s: %s", m.Path, own.Path, likely, reason)
	}
	return nil
}

func likelyRegion(ctx context.Context, s *set, model *embeddingSketch) (string, error) {
	for _, it := range s.of(collection.Vocabulary) {
		sketch, err := sketchOf[vocabularySketch](ctx, it)
		if err != nil {
			return "", err
		}
		if sketch != nil && len(sketch.Top) > 0 && misfit(model, sketch) == "" {
			return ", though it fits " + it.Path, nil
		}
	}
	return "", nil
}

// Neighbouring countries share nearly all their frequent words, but use a
// tenth of them at clearly different rates. Two samples of one corpus, of any
// sizes, differ so in none. A .vec shows only the order of its words, which is
// a rougher guide, and steady only near the top.
const (
	countTolerance = 1.3 // the factor by which a word's rate may differ
	rankTolerance  = 3
	steadyRanks    = 150
	// A difference counts if it is that many standard errors past the tolerance.
	significant = 3.5
	// countSlack is for tools that raise every word to fastText's -minCount.
	countSlack = 5
)

// misfit says why a model is not from a vocabulary's text, or returns "" if it may be.
func misfit(model *embeddingSketch, vocabulary *vocabularySketch) string {
	if len(model.Top) == 0 || len(vocabulary.Top) == 0 {
		return ""
	}
	// Either may have been cut at a higher count than the other.
	if lacking := min(model.Words.shareNotIn(&vocabulary.Words), vocabulary.Words.shareNotIn(&model.Words)); lacking > 0.5 {
		return fmt.Sprintf("they share only %s of their words", percent(1-lacking))
	}
	if model.Counts == nil {
		return misorder(model.Top, vocabulary.Top)
	}
	counts := make([]WordCount, len(model.Top))
	for i, word := range model.Top {
		counts[i] = WordCount{word, model.Counts[i]}
	}
	odd, telling := oddRates(counts, vocabulary.Top, countTolerance, topCount)
	if len(odd) < max(2, telling/64) { // another tokenizer may count a few differently
		return ""
	}
	return fmt.Sprintf("%s of the frequent words are used at other rates, %s", humanize.Comma(int64(len(odd))), odd[0])
}

// misorder lends each word of a .vec the count of the vocabulary's word at the same rank.
func misorder(words []string, vocabulary []WordCount) string {
	counts := make([]WordCount, min(len(words), len(vocabulary)))
	for i := range counts {
		counts[i] = WordCount{words[i], vocabulary[i].Count}
	}
	odd, telling := oddRates(counts, vocabulary, rankTolerance, steadyRanks)
	if unordered := len(odd) > telling/4; len(odd) < 2 || unordered {
		return ""
	}
	return fmt.Sprintf("%d of the most frequent words stand far from their places, %s", len(odd), odd[0])
}

// An oddRate is a word that one text uses more than another.
type oddRate struct {
	word  string
	gap   float64 // in standard errors past the tolerance
	ratio float64 // of the model's rate to the vocabulary's
}

func (o oddRate) String() string {
	if o.ratio < 1 {
		return fmt.Sprintf("such as %.40q, which is far rarer in the model", o.word)
	}
	return fmt.Sprintf("such as %.40q, which is far more common in the model", o.word)
}

// oddRates compares two lists of the most frequent words, down to a depth in
// each. It returns the words whose rates differ, the clearest first, and how
// many words were frequent enough to tell.
func oddRates(model, vocabulary []WordCount, tolerance float64, depth int) (odd []oddRate, telling int) {
	inModel, inVocabulary := tallyOf(model), tallyOf(vocabulary)
	var ratios []float64
	for _, w := range vocabulary[:min(len(vocabulary), 100)] {
		if count, ok := inModel.counts[w.Word]; ok {
			ratios = append(ratios, max(count, 1)/max(float64(w.Count), 1))
		}
	}
	if len(ratios) == 0 {
		ratios = append(ratios, max(float64(model[0].Count), 1)/max(float64(vocabulary[0].Count), 1))
	}
	scale := median(ratios)
	// The square root of a count has about the same error whatever the count.
	standardError := math.Sqrt(1+scale) / 2
	done := map[string]bool{}
	for _, w := range slices.Concat(model[:min(depth, len(model))], vocabulary[:min(depth, len(vocabulary))]) {
		if done[w.Word] {
			continue
		}
		done[w.Word] = true
		least, most := inModel.bounds(w.Word)
		leastDue, mostDue := inVocabulary.bounds(w.Word)
		leastDue, mostDue = leastDue*scale, mostDue*scale
		gap := max(math.Sqrt(least)-math.Sqrt(mostDue*tolerance), math.Sqrt(leastDue)-math.Sqrt(most*tolerance)) / standardError
		if gap > significant {
			odd = append(odd, oddRate{w.Word, gap, most / mostDue})
		}
		if math.Sqrt(max(least, leastDue)) > 3*significant*standardError {
			telling++
		}
	}
	slices.SortStableFunc(odd, func(a, b oddRate) int { return cmp.Compare(b.gap, a.gap) })
	return odd, telling
}

// A wordTally holds the counts of the most frequent words of a text.
type wordTally struct {
	counts map[string]float64
	floor  float64 // which no other word's count exceeds
}

func tallyOf(top []WordCount) wordTally {
	t := wordTally{make(map[string]float64, len(top)), float64(top[len(top)-1].Count)}
	for _, w := range top {
		t.counts[w.Word] = float64(w.Count)
	}
	return t
}

func (t wordTally) bounds(word string) (least, most float64) {
	if count, ok := t.counts[word]; ok {
		return max(count-countSlack, 0), count
	}
	return 0, t.floor
}
