package reproduce

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/research/corpus"
	"github.com/ingeotec/acervo/internal/research/fit"
)

// rateIn returns a word's share of a profile's tokens: for one that is not
// listed, the most that it can be.
func rateIn(p fit.Profile, word string) float64 {
	return float64(cmp.Or(p.Counts[word], corpus.MinDocuments-1)) / float64(max(p.Total, 1))
}

// distance is the total variation between the tweets' frequencies and a file's,
// among the common tokens. Rare ones would add only noise.
func (o *observed) distance(p fit.Profile) (apart float64) {
	var common []int
	var found, listed float64
	for word, text := range o.words {
		if p.Counts[text] > 0 && rateIn(p, text)*float64(o.tokens) >= commonCount {
			common = append(common, word)
			found += o.shares[word]
			listed += float64(p.Counts[text])
		}
	}
	for _, word := range common {
		apart += math.Abs(o.shares[word]/found-float64(p.Counts[o.words[word]])/listed) / 2
	}
	return apart
}

// overused names the tokens that many people use, all the time, far more than
// the file allows. No burst and no one user can do that. The opposite proves
// nothing: one lost robot may have written most of a token.
func (o *observed) overused(p fit.Profile) []string {
	var words []int
	expected := func(word int) float64 { return rateIn(p, o.words[word]) * float64(o.tokens) }
	for word, firstUses := range o.firstUses {
		slices.Sort(firstUses[:])
		steady := 0.0
		for _, n := range firstUses[:periods-busiestPeriods] {
			steady += float64(n)
		}
		if steady > overuseMargin && steady > overuse*expected(word)+overuseMargin {
			words = append(words, word)
		}
	}
	slices.SortStableFunc(words, func(a, b int) int { return cmp.Compare(o.shares[b], o.shares[a]) })
	var found examples
	for _, word := range words {
		found.add("%q is used about %.0f times in %d tweets, by many people all along, and the file predicts %.1f",
			o.words[word], o.shares[word]*float64(o.tokens), len(o.tweets), expected(word))
	}
	return found.lines()
}

// A lead is how much better a rival's counts fit than the region's own, in
// nats a tweet, with its standard error. It is negative where all is well.
type lead struct {
	region    string
	mean, err float64
}

// needed estimates how many more tweets would settle an undecided lead.
func (l lead) needed(have int) int64 {
	errors := float64(toAgree)
	if l.mean > negligibleLead {
		errors = toDiverge
	}
	excess := errors * l.err / (l.mean - negligibleLead)
	growth := excess * excess // errors shrink with the square root of the number of tweets
	return int64(math.Ceil(float64(have) * (min(max(growth, 1.1), 100) - 1)))
}

// leads returns each rival's lead, the greatest first.
func (o *observed) leads(own fit.Profile, rivals []fit.Profile) []lead {
	profiles := append(slices.Clone(rivals), own)
	scores := make([][]float64, len(o.words))
	for word, text := range o.words {
		scores[word] = fit.Scores(profiles, text)
	}
	// sums holds the weighted leads of each user's tweets, for one rival after another.
	sums := make([]float64, o.users*len(rivals))
	weights := make([]float64, o.users)
	total := 0.0
	tweetScores := make([]float64, len(profiles))
	for _, tweet := range o.tweets {
		clear(tweetScores)
		for _, word := range tweet.words {
			for i, score := range scores[word] {
				tweetScores[i] += score
			}
		}
		for i := range rivals {
			sums[i*o.users+tweet.user] += tweet.weight * max(-maxTweetLead, min(tweetScores[i]-tweetScores[len(rivals)], maxTweetLead))
		}
		weights[tweet.user] += tweet.weight
		total += tweet.weight
	}

	leads := make([]lead, len(rivals))
	for i, rival := range rivals {
		byUser := sums[i*o.users : (i+1)*o.users]
		var mean, squares float64
		for _, sum := range byUser {
			mean += sum / total
		}
		for user, sum := range byUser {
			squares += (sum - mean*weights[user]) * (sum - mean*weights[user])
		}
		leads[i] = lead{rival.Region, mean, math.Sqrt(squares) / total}
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(b.mean, a.mean) })
	return leads
}

// tokensFavouring names the tokens that speak most for a rival.
func (o *observed) tokensFavouring(own fit.Profile, rivals []fit.Profile, region string) string {
	pair := []fit.Profile{own, rivals[slices.IndexFunc(rivals, func(p fit.Profile) bool { return p.Region == region })]}
	gains, words := make([]float64, len(o.words)), make([]int, len(o.words))
	for word, text := range o.words {
		// Squared, so that a regional word comes before a slightly commoner "de".
		if s := fit.Scores(pair, text); s != nil && s[1] > s[0] {
			gains[word] = o.shares[word] * (s[1] - s[0]) * (s[1] - s[0])
		}
		words[word] = word
	}
	slices.SortStableFunc(words, func(a, b int) int { return cmp.Compare(gains[b], gains[a]) })
	var named []string
	for _, word := range words[:min(len(words), maxExamples)] {
		named = append(named, fmt.Sprintf("%q", o.words[word]))
	}
	return "the tokens that speak most for " + region + " are " + strings.Join(named, ", ")
}
