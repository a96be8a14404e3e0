package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/research/compare/nearest"
)

// A Word is one token as each region uses it.
type Word struct {
	Typed   string   `json:"typed"`
	Token   string   `json:"token"`
	Reasons []Reason `json:"reasons,omitempty"` // why the token is not what was typed
	Dim     int      `json:"dim,omitempty"`     // of the models that gave the neighbours
	Regions []Usage  `json:"regions"`

	NotCompared []string `json:"not_compared,omitempty"` // the regions that have no vocabulary, and so no rate
}

// A Usage is a token in one region. Its rate is 0 if the vocabulary does not list it.
type Usage struct {
	Region       string      `json:"region"`
	Occurrences  int64       `json:"occurrences"`
	PerMillion   float64     `json:"per_million"`
	NoVocabulary bool        `json:"no_vocabulary,omitempty"` // so the two figures are unknown
	Neighbours   []Neighbour `json:"neighbours,omitempty"`    // among the shared tokens, the nearest first
}

// A Neighbour is a token at some cosine distance from another.
type Neighbour struct {
	Token    string  `json:"token"`
	Distance float64 `json:"distance"`
}

const (
	shownNeighbours = 10
	distanceSteps   = 10_000 // distances are given to four decimals
)

// SeveralTokens is the error for a query that the corpus counts in parts.
type SeveralTokens struct {
	Query  string
	Tokens []string
}

func (e *SeveralTokens) Error() string {
	return fmt.Sprintf("%.80q is %d tokens (%.80s); give one of them", e.Query, len(e.Tokens), strings.Join(e.Tokens, " "))
}

// Unwrap gives the error's class.
func (*SeveralTokens) Unwrap() error { return fault.Invalid }

// A neighbourFinder returns a token's neighbours in each of the models' regions, or nil if it has none.
type neighbourFinder func(m *models, token string) ([][]Neighbour, error)

// word gives the rates of a query's token, and its neighbours if the source
// has models. If only the neighbours cannot be had, the rates come with the error.
func (t tally) word(source release.Source, query string, dim int, find neighbourFinder) (*Word, error) {
	w := t.rates(source.Collection(), query)
	if dim == 0 && len(dimsOf(source)) == 0 {
		switch {
		case len(t.regions) == 0:
			return nil, fault.NotFound.Errorf("there is no region's vocabulary or word vectors here to look %.80q up in", query)
		case w == nil:
			return nil, unknownWord(query)
		}
		return w, nil
	}
	m, err := modelsOf(source, dim)
	if err != nil {
		return w, err
	}
	if w == nil {
		return t.unlistedWord(m, query, find)
	}
	lists, err := find(m, w.Token)
	w.addNeighbours(m, lists)
	return w, err
}

// unlistedWord looks for a word that no vocabulary lists, in case a region has only a model.
func (t tally) unlistedWord(m *models, query string, find neighbourFinder) (*Word, error) {
	lacksVocabulary := func(a release.Artifact) bool { return !slices.Contains(t.codes(), a.Region) }
	if !slices.ContainsFunc(m.regions, lacksVocabulary) {
		return nil, unknownWord(query)
	}
	for _, spelling := range SpellingsOf(query).Tokens {
		lists, err := find(m, spelling)
		if err != nil {
			return nil, err
		}
		w := t.newWord(m.source.Collection(), query, spelling)
		w.addNeighbours(m, lists)
		if w.HasNeighbours() {
			return w, nil
		}
	}
	return nil, unknownWord(query)
}

// rates returns nil if no vocabulary lists any spelling of the query.
func (t tally) rates(c *collection.Collection, query string) *Word {
	for _, spelling := range SpellingsOf(query).Tokens {
		if t.occurrences[spelling] != nil {
			return t.newWord(c, query, spelling)
		}
	}
	return nil
}

func (t tally) newWord(c *collection.Collection, query, token string) *Word {
	typed := strings.TrimSpace(query)
	w := &Word{Typed: typed, Token: token, Reasons: reasonsFor(typed, token), NotCompared: notCompared(c, t.codes())}
	for i, region := range t.regions {
		usage := Usage{Region: region.Region}
		if counts := t.occurrences[token]; counts != nil {
			usage.Occurrences = counts[i]
			usage.PerMillion = perMillion(counts[i], region.Occurrences)
		}
		w.Regions = append(w.Regions, usage)
	}
	return w
}

func unknownWord(query string) error {
	if tokens := token.Split(query); len(tokens) > 1 {
		return &SeveralTokens{query, tokens}
	}
	return fault.NotFound.Errorf("no region's vocabulary lists %.80q; check its spelling", query)
}

// addNeighbours takes a list for each of the models' regions. Those that have no vocabulary come last.
func (w *Word) addNeighbours(m *models, lists [][]Neighbour) {
	w.Dim = m.dim
	for i, list := range lists {
		region := m.regions[i].Region
		if usage := w.usageIn(region); usage != nil {
			usage.Neighbours = list
		} else if list != nil {
			w.Regions = append(w.Regions, Usage{Region: region, NoVocabulary: true, Neighbours: list})
		}
	}
}

// HasNeighbours reports whether any region gives the word some.
func (w *Word) HasNeighbours() bool {
	return slices.ContainsFunc(w.Regions, func(u Usage) bool { return u.Neighbours != nil })
}

// HasRates reports whether any vocabulary lists the word.
func (w *Word) HasRates() bool {
	return slices.ContainsFunc(w.Regions, func(u Usage) bool { return u.Occurrences > 0 })
}

func (w *Word) usageIn(region string) *Usage {
	if i := slices.IndexFunc(w.Regions, func(u Usage) bool { return u.Region == region }); i >= 0 {
		return &w.Regions[i]
	}
	return nil
}

// neighboursByRegion looks a token up in each region's model.
func (m *models) neighboursByRegion(ctx context.Context, token string) ([][]Neighbour, error) {
	s, err := m.share(ctx)
	if err != nil {
		return nil, err
	}
	lists := make([][]Neighbour, len(m.regions))
	return lists, inParallel(ctx, m.regions, func(ctx context.Context, i int) (err error) {
		lists[i], err = m.neighbours(ctx, m.regions[i], s, token)
		return err
	})
}

// neighbours streams a model past one token's vector.
func (m *models) neighbours(ctx context.Context, a release.Artifact, s shared, token string) (found []Neighbour, err error) {
	var query []float32
	err = m.eachRow(ctx, a, func(word []byte, vector func() ([]float32, error)) (err error) {
		if string(word) != token {
			return nil
		}
		query, err = vector()
		return cmp.Or(err, errEnough)
	})
	if err != nil || query == nil {
		return nil, err
	}
	var best ranking
	err = m.eachShared(ctx, a, s, func(other int32, vector []float32) {
		if s.tokens[other] != token {
			best.offer(s.tokens[other], float64(nearest.Distance(query, vector)), shownNeighbours)
		}
	})
	for _, r := range best {
		found = append(found, Neighbour{r.token, math.Round(r.figure*distanceSteps) / distanceSteps})
	}
	return found, err
}
