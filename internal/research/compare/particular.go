package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
)

// Particular lists the words that most set a region apart from the others together.
type Particular struct {
	Region string           `json:"region"`
	Words  []ParticularWord `json:"words"`

	NotCompared []string `json:"not_compared,omitempty"` // the regions that have no vocabulary
}

// A ParticularWord is scored by documents, so that repeating it in one counts for nothing.
type ParticularWord struct {
	Token      string  `json:"token"`
	LogOdds    float64 `json:"log_odds"`
	PerMillion float64 `json:"per_million"`
	Elsewhere  float64 `json:"per_million_elsewhere"`
}

// The prior takes every word to stand, on both sides, in one more document of
// every 10,000, and in no fewer than ten. A rarer word cannot score high, however
// one-sided it is; dividing by the standard error instead would, on corpora
// of this size, only rank the commonest words.
const (
	priorShare     = 1e-4
	priorDocuments = 10
)

// ParticularWords returns up to limit of a region's words, the most particular first.
func ParticularWords(ctx context.Context, source release.Source, region string, limit int) (*Particular, error) {
	artifacts, own, err := vocabularyOf(source, region)
	if err != nil {
		return nil, err
	}
	l, err := readLexicon(ctx, source, artifacts, reading{documents: true})
	if err != nil {
		return nil, err
	}
	codes := codesOf(artifacts)
	p := l.particular(l.regions[slices.Index(codes, own.Region)], limit)
	p.NotCompared = notCompared(source.Collection(), codes)
	return p, nil
}

// vocabularyOf finds a region's vocabulary among those to compare it with.
func vocabularyOf(source release.Source, region string) (artifacts []release.Artifact, own release.Artifact, err error) {
	if artifacts, err = vocabularies(source, 2); err == nil {
		own, err = pick(artifacts, region, "vocabulary")
	}
	return artifacts, own, err
}

func (l *lexicon) particular(here counts, limit int) *Particular {
	var rest totals
	elsewhere := make([]count, l.tokens.len())
	for _, region := range l.regions {
		if region.Region == here.Region {
			continue
		}
		rest.Documents += region.Documents
		rest.Occurrences += region.Occurrences
		for row := range region.rows {
			elsewhere[row.token].documents += row.documents
			elsewhere[row.token].occurrences += row.occurrences
		}
	}
	prior := max(priorShare, priorDocuments/float64(max(1, min(here.Documents, rest.Documents))))
	odds := func(documents, total int64) float64 {
		share := min(1, float64(documents)/float64(max(1, total)))
		return (share + prior) / (1 - share + prior)
	}

	words := []ParticularWord{}
	for row := range here.rows {
		other := elsewhere[row.token]
		if ratio := odds(row.documents, here.Documents) / odds(other.documents, rest.Documents); ratio > 1 {
			words = append(words, ParticularWord{
				l.tokens.at(row.token), math.Log(ratio),
				perMillion(row.occurrences, here.Occurrences), perMillion(other.occurrences, rest.Occurrences),
			})
		}
	}
	slices.SortFunc(words, func(a, b ParticularWord) int {
		return cmp.Or(cmp.Compare(b.LogOdds, a.LogOdds), cmp.Compare(a.Token, b.Token))
	})
	return &Particular{Region: here.Region, Words: words[:min(limit, len(words))]}
}
