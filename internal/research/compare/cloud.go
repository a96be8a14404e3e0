package compare

import (
	"context"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/compare/picture"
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
