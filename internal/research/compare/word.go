package compare

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/compare/nearest"
)

// A Word is one token as each region uses it.
type Word struct {
	Token   string  `json:"token"`
	Dim     int     `json:"dim,omitempty"` // of the models that gave the neighbours
	Regions []Usage `json:"regions"`
}

// A Usage is a token in one region. Its rate is 0 if the vocabulary does not list it.
type Usage struct {
	Region      string      `json:"region"`
	Occurrences int64       `json:"occurrences"`
	PerMillion  float64     `json:"per_million"`
	Neighbours  []Neighbour `json:"neighbours,omitempty"` // among the shared tokens, the nearest first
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

// spellings lists the tokens that a query may mean, the likeliest first: what
// the corpus makes of it, then itself, for vocabularies made in another way.
func spellings(query string) []string {
	typed := strings.TrimSpace(query)
	all := []string{typed, strings.ToLower(typed)}
	if tokens := token.Split(query); len(tokens) == 1 {
		all = append(tokens, all...)
	}
	return slices.Compact(all)
}

// addNeighbours looks a word up in each region's model.
func (m *models) addNeighbours(ctx context.Context, w *Word) error {
	s, err := m.share(ctx)
	if err != nil {
		return err
	}
	w.Dim = m.dim
	return inParallel(ctx, m.regions, func(ctx context.Context, i int) (err error) {
		if usage := w.usageIn(m.regions[i].Region); usage != nil {
			usage.Neighbours, err = m.neighbours(ctx, m.regions[i], s, w.Token)
		}
		return err
	})
}

func (t tally) word(query string) (*Word, error) {
	for _, spelling := range spellings(query) {
		w := &Word{Token: spelling}
		for i, n := range t.occurrences[spelling] {
			w.Regions = append(w.Regions, Usage{Region: t.regions[i].Region, Occurrences: n, PerMillion: perMillion(n, t.regions[i].Occurrences)})
		}
		if w.Regions != nil {
			return w, nil
		}
	}
	if tokens := token.Split(query); len(tokens) > 1 {
		return nil, fault.Invalid.Errorf("%.80q is %d tokens (%.80s); give one of them", query, len(tokens), strings.Join(tokens, " "))
	}
	return nil, fault.NotFound.Errorf("no region's vocabulary lists %.80q; check its spelling", query)
}

// HasNeighbours reports whether any region gives the word some.
func (w *Word) HasNeighbours() bool {
	return slices.ContainsFunc(w.Regions, func(u Usage) bool { return u.Neighbours != nil })
}

func (w *Word) usageIn(region string) *Usage {
	if i := slices.IndexFunc(w.Regions, func(u Usage) bool { return u.Region == region }); i >= 0 {
		return &w.Regions[i]
	}
	return nil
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
