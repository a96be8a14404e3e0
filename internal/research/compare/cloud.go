package compare

import (
	"context"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/compare/nearest"
	"github.com/ingeotec/acervo/internal/research/compare/picture"
	"github.com/ingeotec/acervo/internal/research/compare/umap"
)

// A Cloud is a projection of the shared tokens of one region's model.
type Cloud struct {
	Region string        `json:"region"`
	Dim    int           `json:"dim,omitempty"`
	Tokens []string      `json:"tokens"` // in the model's order: the most frequent first
	Dots   []picture.Dot `json:"dots"`   // as Tokens
}

// modelOf finds a region's model among those of a dimension.
func modelOf(source release.Source, region string, dim int) (*models, release.Artifact, error) {
	m, err := modelsOf(source, dim)
	if err != nil {
		return nil, release.Artifact{}, err
	}
	a, err := pick(m.all, region, m.String())
	return m, a, err
}

func (m *models) cloud(ctx context.Context, a release.Artifact) (*Cloud, error) {
	s, err := m.share(ctx)
	if err != nil {
		return nil, err
	}
	tokens, graph, err := m.graph(ctx, a, s)
	if err != nil {
		return nil, err
	}
	if graph.K == 0 {
		return nil, fault.Invalid.Errorf("%s: it shares too few tokens with the other regions' models to draw; choose another region", a)
	}
	cloud := &Cloud{Region: a.Region, Dim: m.dim}
	for _, token := range tokens {
		cloud.Tokens = append(cloud.Tokens, s.tokens[token])
	}
	cloud.Dots, err = project(ctx, graph)
	return cloud, err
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
