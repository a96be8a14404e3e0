package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/compare/nearest"
)

// A Matrix holds the cosine distance between each two regions.
type Matrix struct {
	Regions  []string    `json:"regions"`
	Distance [][]float64 `json:"distance"`
	Method   Method      `json:"method"`

	NotCompared []string `json:"not_compared,omitempty"` // the regions that have no file to compare

	// Of a semantic comparison only.
	Dim          int       `json:"dim,omitempty"`
	SharedTokens int       `json:"shared_tokens,omitempty"`
	LeftOut      []LeftOut `json:"left_out,omitempty"`
}

// A LeftOut is a region whose model has too few of the shared tokens.
type LeftOut struct {
	Region       string `json:"region"`
	SharedTokens int    `json:"shared_tokens"`
}

// in names the regions of a source that the matrix lacks. That is no part of
// a stored result, which releases with different definitions may share.
func (m *Matrix) in(source release.Source) *Matrix {
	read := slices.Clone(m.Regions)
	for _, region := range m.LeftOut {
		read = append(read, region.Region)
	}
	m.NotCompared = notCompared(source.Collection(), read)
	return m
}

// A Distance is another region's, from a given one.
type Distance struct {
	Region   string
	Distance float64
}

// From lists the other regions by their distance from one, the nearest first.
// It returns nil for a region that the matrix lacks.
func (m *Matrix) From(region string) (others []Distance) {
	from := slices.Index(m.Regions, region)
	if from < 0 {
		return nil
	}
	for i, distance := range m.Distance[from] {
		if i != from {
			others = append(others, Distance{m.Regions[i], distance})
		}
	}
	slices.SortStableFunc(others, func(a, b Distance) int { return cmp.Compare(a.Distance, b.Distance) })
	return others
}

// Nearest returns the first few of From.
func (m *Matrix) Nearest(region string) []Distance {
	others := m.From(region)
	return others[:min(regionNeighbours, len(others))]
}

// products holds the dot product of regions i and j at [i][j], for j up to i.
type products [][]float64

func newProducts(n int) products {
	p := make(products, n)
	for i := range p {
		p[i] = make([]float64, n)
	}
	return p
}

func (p products) distances() [][]float64 {
	d := newProducts(len(p))
	for i := range p {
		for j := range i {
			d[i][j] = 1
			if p[i][j] > 0 {
				d[i][j] = max(0, 1-p[i][j]/math.Sqrt(p[i][i]*p[j][j]))
			}
			d[j][i] = d[i][j]
		}
	}
	return d
}

// LexicalMatrix compares the regions by the number of documents that hold each token.
func LexicalMatrix(ctx context.Context, source release.Source) (*Matrix, error) {
	l, err := wholeLexicon(ctx, source, 2, reading{})
	if err != nil {
		return nil, err
	}
	return l.matrix().in(source), nil
}

func (l *lexicon) matrix() *Matrix {
	m, p := &Matrix{Method: Lexical}, newProducts(len(l.regions))
	documents := make([]float64, l.tokens.len())
	for i, region := range l.regions {
		m.Regions = append(m.Regions, region.Region)
		clear(documents)
		for row := range region.rows {
			documents[row.token] += float64(row.documents)
		}
		for j, other := range l.regions[:i+1] {
			var sum float64
			for row := range other.rows {
				sum += float64(row.documents) * documents[row.token]
			}
			p[i][j] = sum
		}
	}
	m.Distance = p.distances()
	return m
}

// regionNeighbours is how many neighbours shape the projection of the regions.
const regionNeighbours = 3

// graph links each region to its nearest.
func (m *Matrix) graph() nearest.Graph {
	g := nearest.Graph{K: min(regionNeighbours, len(m.Regions)-1)}
	for _, region := range m.Regions {
		for _, other := range m.Nearest(region) {
			index := int32(slices.Index(m.Regions, other.Region))
			g.Neighbours = append(g.Neighbours, nearest.Neighbour{Index: index, Distance: float32(other.Distance)})
		}
	}
	return g
}
