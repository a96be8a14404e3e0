package fasttext

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
)

var ruleModelRegion = check.ErrorRule("fasttext/other-region", "A model's words and their counts do not fit its region's vocabulary, so one of the two was made from other text.",
	"check the names of both files, or make both from the same corpus")

// modelsFitVocabulary holds models to their own region's vocabulary. If one does
// not fit, the other regions' are tried, so as to say where it may belong.
func modelsFitVocabulary(ctx context.Context, s *check.Set, models []embeddingItem, vocabularies []*check.Item) error {
	if len(vocabularies) != 1 { // with several, there is no telling which one a model came from
		return nil
	}
	own := vocabularies[0]
	for _, m := range models {
		if !check.AnyFresh(m.Item, own) {
			continue
		}
		sketch, err := check.SketchOf[vocabulary.Sketch](ctx, own)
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
		check.FirstFresh(m.Item, own).Add(ruleModelRegion, 0, "%s does not fit %s%s: %s", m.Path, own.Path, likely, reason)
	}
	return nil
}

func likelyRegion(ctx context.Context, s *check.Set, model *embeddingSketch) (string, error) {
	vocabularies := s.Of(vocabulary.Name)
	if err := check.Prefetch(ctx, vocabularies...); err != nil {
		return "", err
	}
	for _, it := range vocabularies {
		sketch, err := check.SketchOf[vocabulary.Sketch](ctx, it)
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
func misfit(model *embeddingSketch, reference *vocabulary.Sketch) string {
	if len(model.Top) == 0 || len(reference.Top) == 0 {
		return ""
	}
	// Either may have been cut at a higher count than the other.
	if lacking := min(model.Words.ShareNotIn(&reference.Words), reference.Words.ShareNotIn(&model.Words)); lacking > 0.5 {
		return fmt.Sprintf("they share only %s of their words", check.Percent(1-lacking))
	}
	if model.Counts == nil {
		return misfitOfOrder(model.Top, reference.Top)
	}
	counts := make([]check.WordCount, len(model.Top))
	for i, word := range model.Top {
		counts[i] = check.WordCount{Word: word, Count: model.Counts[i]}
	}
	odd, judged := oddRates(counts, reference.Top, countTolerance, vocabulary.TopCount)
	if len(odd) < max(2, judged/64) { // another tokenizer may count a few differently
		return ""
	}
	return fmt.Sprintf("%s of the frequent words are used at other rates, %s", humanize.Comma(int64(len(odd))), odd[0])
}

// misfitOfOrder is misfit for a .vec, which has no counts. Each of its words is
// given the count of the vocabulary's word at the same rank.
func misfitOfOrder(words []string, reference []check.WordCount) string {
	counts := make([]check.WordCount, min(len(words), len(reference)))
	for i := range counts {
		counts[i] = check.WordCount{Word: words[i], Count: reference[i].Count}
	}
	odd, judged := oddRates(counts, reference, rankTolerance, steadyRanks)
	unordered := len(odd) > judged/4 // so the file is not sorted by frequency, and its order says nothing
	if len(odd) < 2 || unordered {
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
// many words were frequent enough to be judged.
func oddRates(model, reference []check.WordCount, tolerance float64, depth int) (odd []oddRate, judged int) {
	inModel, inVocabulary := tallyOf(model), tallyOf(reference)
	var ratios []float64
	for _, w := range reference[:min(len(reference), 100)] {
		if count, ok := inModel.counts[w.Word]; ok {
			ratios = append(ratios, max(count, 1)/max(float64(w.Count), 1))
		}
	}
	if len(ratios) == 0 {
		ratios = append(ratios, max(float64(model[0].Count), 1)/max(float64(reference[0].Count), 1))
	}
	scale := median(ratios)
	// The square root of a count has about the same error whatever the count.
	standardError := math.Sqrt(1+scale) / 2
	done := map[string]bool{}
	for _, w := range slices.Concat(model[:min(depth, len(model))], reference[:min(depth, len(reference))]) {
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
			judged++
		}
	}
	slices.SortStableFunc(odd, func(a, b oddRate) int { return cmp.Compare(b.gap, a.gap) })
	return odd, judged
}

// A wordTally holds the counts of the most frequent words of a text.
type wordTally struct {
	counts map[string]float64
	floor  float64 // the lowest of them, which no word outside the list exceeds
}

func tallyOf(top []check.WordCount) wordTally {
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
