package compare

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ingeotec/acervo/internal/format"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/research/fit"
)

// A Location says which region a text is from, if the text tells.
type Location struct {
	Answer      *string  `json:"answer"`                   // a region's code
	Foreign     bool     `json:"other_language,omitempty"` // the text is not in the collection's language
	Tokens      int64    `json:"tokens"`
	Known       int64    `json:"known_tokens"` // those that some region lists
	Regions     []Fit    `json:"regions"`      // the likeliest first
	NotCompared []string `json:"not_compared,omitempty"`
	Model       *Model   `json:"model,omitempty"` // of the answer, or else of ALL
}

// A Fit says how well one region fits.
type Fit struct {
	Region      string   `json:"region"`
	Probability float64  `json:"probability"` // if the text is from one of the regions compared
	Score       float64  `json:"score"`       // the mean natural logarithm of a known token's probability
	Evidence    []string `json:"evidence"`    // the words that most favour this region, as they were typed
}

// A Model is the artifact to download.
type Model struct {
	collection.Cell
	Path    string `json:"path"`
	Present bool   `json:"present"` // in the source, and not only expected by its collection
}

// Locate weighs a text against the vocabularies of a source's regions.
func Locate(ctx context.Context, source release.Source, text Text) (*Location, error) {
	artifacts, err := vocabularies(source, 2)
	if err != nil {
		return nil, err
	}
	t, err := tallyOf(ctx, source, artifacts, slices.Collect(maps.Keys(text)))
	if err != nil {
		return nil, err
	}
	return t.locate(source, text), nil
}

func (t tally) locate(source release.Source, text Text) *Location {
	l := &Location{NotCompared: notCompared(source.Collection(), t.codes())}
	for token, use := range text {
		l.Tokens += use.Count
		if t.occurrences[token] != nil {
			l.Known += use.Count
		}
	}

	words := text.words()
	l.Foreign = t.isForeign(source.Collection(), words)
	if l.Foreign {
		words = nil // English is commoner in Canada's tweets, but is no Canadian Spanish
	}
	weighed := t.weigh(words)
	probabilities := weighed.probabilities()
	scores := t.scores(text)
	for i, region := range t.regions {
		l.Regions = append(l.Regions, Fit{
			Region:      region.Region,
			Probability: probabilities[i],
			Score:       scores[i] / float64(max(1, l.Known)),
			Evidence:    weighed.regions[i].strongest.tokens(),
		})
	}
	slices.SortStableFunc(l.Regions, func(a, b Fit) int {
		return cmp.Or(cmp.Compare(b.Probability, a.Probability), cmp.Compare(b.Score, a.Score))
	})

	best := l.Regions[0]
	if best.Probability > leastProbability && weighed.suffices(slices.Index(t.codes(), best.Region)) {
		l.Answer = &best.Region
		l.Model = modelFor(source, best.Region)
	} else {
		l.Model = modelFor(source, collection.All)
	}
	return l
}

// scores gives each region's log-likelihood of the text's known tokens. It is
// reported, but decides nothing: it grows with length, and with a topic's words.
func (t tally) scores(text Text) []float64 {
	profiles := make([]fit.Profile, len(t.regions))
	for i, region := range t.regions {
		profiles[i] = fit.Profile{Total: region.Occurrences + region.Unlisted, Counts: map[string]int64{}}
	}
	sums := make([]float64, len(t.regions))
	for _, token := range slices.Sorted(maps.Keys(text)) {
		for i, count := range t.occurrences[token] {
			profiles[i].Counts[token] = count
		}
		for i, score := range fit.Scores(profiles, token) {
			sums[i] += float64(text[token].Count) * score
		}
	}
	return sums
}

// modelFor prefers the region's own model to ALL's, and one that the source
// has to one that its collection only expects.
func modelFor(source release.Source, best string) *Model {
	c, filled := source.Collection(), release.ByCell(source.Artifacts())
	var models []Model
	for _, region := range []string{best, collection.All} {
		for _, name := range format.All().Models().Names() {
			for _, cell := range c.Required() {
				if cell.Region == region && c.FormatOf(cell) == name {
					a, present := filled[cell]
					path, _ := c.PathOf(cell)
					models = append(models, Model{cell, cmp.Or(a.Path, path), present})
				}
			}
		}
	}
	if len(models) == 0 {
		return nil
	}
	return &models[max(0, slices.IndexFunc(models, func(m Model) bool { return m.Present }))]
}
