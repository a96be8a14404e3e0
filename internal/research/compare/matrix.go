package compare

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/compare/nearest"
	"github.com/ingeotec/acervo/internal/research/compare/picture"
	"github.com/ingeotec/acervo/internal/research/compare/umap"
)

// A Matrix holds the cosine distance between each two regions.
type Matrix struct {
	Regions  []string    `json:"regions"`
	Distance [][]float64 `json:"distance"`
	Method   Method      `json:"method"`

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
	return l.matrix(), nil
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
	for i, row := range m.Distance {
		var others []nearest.Neighbour
		for j, distance := range row {
			if j != i {
				others = append(others, nearest.Neighbour{Index: int32(j), Distance: float32(distance)})
			}
		}
		slices.SortStableFunc(others, func(a, b nearest.Neighbour) int { return cmp.Compare(a.Distance, b.Distance) })
		g.Neighbours = append(g.Neighbours, others[:g.K]...)
	}
	return g
}

// project places a graph's points by a projection in two dimensions, and colours them by one in three.
func project(ctx context.Context, g nearest.Graph) ([]picture.Dot, error) {
	var flat, solid []umap.Point
	var both errgroup.Group
	both.Go(func() (err error) { flat, err = umap.Project(ctx, g, 2); return err })
	both.Go(func() (err error) { solid, err = umap.Project(ctx, g, 3); return err })
	if err := both.Wait(); err != nil {
		return nil, err
	}
	round := func(x float32) float32 { return float32(math.Round(float64(x)*1000) / 1000) }
	dots := make([]picture.Dot, len(flat))
	for i, colour := range picture.Colours(solid) {
		dots[i] = picture.Dot{X: round(flat[i].X), Y: round(flat[i].Y), Colour: colour}
	}
	return dots, nil
}
