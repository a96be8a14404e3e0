package compare

import (
	"math"
	"slices"

	"github.com/ingeotec/acervo/internal/release/collection"
)

// These constants were chosen together, on many texts. After changing one, run
// the tests in locate_test.go, whose figures docs/contributing/methods.md reports.
const (
	// A word is a mark of a region that uses it this many times as often as the median region.
	markRatio = 3.5
	// It counts against a region that uses it less than this share as often.
	avoidedRatio = 0.5
	// Any word may come up anywhere at this rate, so a rarer one marks little.
	topicRate = 0.2e-6
	// So many occurrences are added to what was seen and to what was expected,
	// so that a small corpus, which has seen few, cannot claim much.
	priorOccurrences = 2
	// A word that a vocabulary does not list may still have occurred this often.
	unlistedOccurrences = 2

	// Besides its strongest mark, which may be a topic, an answer needs this
	// much evidence, and more for each different word of the text.
	leastEvidence   = 0.1
	evidencePerWord = 0.05
	// An answer must also be more likely than this.
	leastProbability = 0.3

	// A text's words are not independent: beyond about so many, evidence
	// counts only as the square root of their number.
	independentWords = 25
	// The share of texts whose marks mislead, however strong they are.
	misleading = 0.04

	// A text is in another language if it has this many more rare words than commonest ones.
	foreignExcess = 3

	maxEvidence = 4 // words shown for a region
)

// A weighing is the evidence that a text gives for each region of a tally.
type weighing struct {
	words   float64 // the weight of the text's different words
	regions []evidence
}

// evidence adds up the strengths of a region's marks in a text.
type evidence struct {
	sum       float64
	against   float64 // the same, for the words that the region avoids
	strongest ranking // by negative strength
}

func (t tally) weigh(words []textWord) weighing {
	w := weighing{regions: make([]evidence, len(t.regions))}
	for _, word := range words {
		w.words += word.weight
		for i, strength := range t.marks(word.token) {
			if strength > 0 {
				w.regions[i].sum += word.weight * strength
				w.regions[i].strongest.offer(word.typed, -word.weight*strength, maxEvidence)
			} else {
				w.regions[i].against -= word.weight * strength
			}
		}
	}
	return w
}

// marks says how strongly a token marks each region: the logarithm of how far
// its rate there is past markRatio times the usual one. Below avoidedRatio
// times the usual rate it is negative, and between the two it is 0.
func (t tally) marks(token string) []float64 {
	usual := t.usualRate(token)
	strengths := make([]float64, len(t.regions))
	for i, count := range t.occurrences[token] {
		total := float64(t.regions[i].Occurrences)
		seen, expected := float64(count), usual*total
		if count == 0 {
			seen = min(unlistedOccurrences, expected)
		}
		prior := priorOccurrences + topicRate*total
		ratio := (seen + prior) / (expected + prior)
		if ratio > markRatio {
			strengths[i] = math.Log(ratio / markRatio)
		} else if ratio < avoidedRatio {
			strengths[i] = math.Log(ratio / avoidedRatio)
		}
	}
	return strengths
}

// usualRate is a token's share of the occurrences in the median region.
func (t tally) usualRate(token string) float64 {
	rates := make([]float64, len(t.regions))
	for i, count := range t.occurrences[token] {
		rates[i] = float64(count) / float64(max(1, t.regions[i].Occurrences))
	}
	return median(rates)
}

// median takes the lower of two middle values. It sorts its argument.
func median(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]
}

// leader returns the region with the most evidence.
func (w weighing) leader() (region int) {
	for i, e := range w.regions {
		if e.sum > w.regions[region].sum {
			region = i
		}
	}
	return region
}

// suffices reports whether a region has enough evidence to be the answer.
func (w weighing) suffices(region int) bool {
	e := w.regions[region]
	if len(e.strongest) == 0 {
		return false
	}
	strongest := -e.strongest[0].figure
	return e.sum-strongest >= leastEvidence+evidencePerWord*w.words
}

// probabilities turns evidence into odds by a curve that was fitted to simulated
// texts. Independent words would give an exponential, which is far too sure.
func (w weighing) probabilities() []float64 {
	damping := math.Sqrt(1 + w.words/independentWords)
	odds := make([]float64, len(w.regions))
	var total float64
	for i, e := range w.regions {
		odds[i] = 1 + 3*math.Pow(max(0, e.sum-e.against)/damping, 3)
		total += odds[i]
	}
	for i := range odds {
		odds[i] = (1-misleading)*odds[i]/total + misleading/float64(len(odds))
	}
	return odds
}

// isForeign reports whether words are of another language than the vocabularies.
// In their language, half of a text is the commonest words and an eighth is rare
// ones; in another, few are common and most are rare.
func (t tally) isForeign(c *collection.Collection, words []textWord) bool {
	var commonRates, rareRates []float64
	for _, region := range t.regions {
		commonRates = append(commonRates, region.CommonRate)
		rareRates = append(rareRates, region.RareRate)
	}
	common, rare := median(commonRates), median(rareRates)

	// A region's slang is rare elsewhere, and yet not foreign. But the regions that
	// a definition sets apart in a group may be marked by another language's words.
	leader := t.weigh(words).leader()
	region, _ := c.Region(t.regions[leader].Region)
	marksAreSlang := region.Group == c.Regions[0].Group

	var excess float64
	for _, word := range words {
		usual := t.usualRate(word.token)
		isSlang := marksAreSlang && t.marks(word.token)[leader] > 0
		switch {
		case usual >= common:
			excess -= word.occurrences
		case usual >= rare || isSlang:
		case usual >= rare/10: // most regions still know it, as they do the slang of one that is absent
			excess += word.occurrences / 2
		default:
			excess += word.occurrences
		}
	}
	return excess >= foreignExcess
}

// A spectrum holds the occurrences of a vocabulary's words by their count, in
// steps of a quarter of a doubling.
type spectrum [4 * 64]int64

func (s *spectrum) add(count int64) {
	s[int(4*math.Log2(float64(max(1, count))))] += count
}

// countBelow returns the count below which the words make up at most a share of the occurrences.
func (s *spectrum) countBelow(share float64) float64 {
	var total, below int64
	for _, occurrences := range s {
		total += occurrences
	}
	for step, occurrences := range s {
		below += occurrences
		if float64(below) > share*float64(total) {
			return math.Exp2(float64(step) / 4)
		}
	}
	return 1
}
