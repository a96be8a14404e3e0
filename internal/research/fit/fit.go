// Package fit says how well each region's word counts fit some text.
//
// A region is a unigram model. Its vocabulary leaves out rare tokens, and
// regions differ in size ten-thousandfold, so a token's absence is weighed by
// how often that region could have been expected to show it.
package fit

import (
	"math"
	"strings"

	"github.com/ingeotec/acervo/internal/format/vocabulary"
)

// A Profile is what one file's counts say of the tokens that are to be scored.
type Profile struct {
	Region string
	Counts map[string]int64 // occurrences of those tokens
	Total  int64            // occurrences of all tokens, listed or not
}

// Add takes in one entry of the region's vocabulary, and keeps its count if it is wanted.
func (p *Profile) Add(e vocabulary.Entry, wanted bool) {
	p.Total += e.Occurrences
	// By Zipf's law, the tokens in 1 to 4 documents, which are left out,
	// occur about twice as often in all as those in 5 to 9.
	if e.Documents < 10 {
		p.Total += 2 * e.Occurrences
	}
	if wanted {
		if p.Counts == nil {
			p.Counts = map[string]int64{}
		}
		p.Counts[strings.Clone(e.Token)] = e.Occurrences
	}
}

// unlistedCount is about how often a token occurs in a region that does not
// list it, when the token is common elsewhere.
const unlistedCount = 2

// Scores returns the natural logarithm of a token's probability in each
// profile, or nil if none lists it, in which case it tells nothing. A text's
// score is the sum of its tokens'.
func Scores(profiles []Profile, token string) []float64 {
	scores, mean := make([]float64, len(profiles)), 0.0
	for i, p := range profiles {
		if count := p.Counts[token]; count > 0 {
			scores[i] = float64(count) / float64(p.Total)
			mean += scores[i] / float64(len(profiles))
		}
	}
	if mean == 0 {
		return nil
	}
	for i, rate := range scores {
		if rate == 0 {
			// A small region is given the mean rate; a large one would have shown that.
			rate = 1 / (1/mean + float64(profiles[i].Total)/unlistedCount)
		}
		scores[i] = math.Log(rate)
	}
	return scores
}
