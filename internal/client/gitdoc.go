package client

import (
	"context"
	"net/http"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/render/gitdoc"
	"github.com/ingeotec/acervo/internal/research/compare"
)

// GitDocRelease returns what a page may say of a release. Its figures call waiting if they take long.
func (c *Client) GitDocRelease(ctx context.Context, collection, name string, waiting func()) (*gitdoc.Subject, error) {
	p, err := call[*gitdoc.Subject](ctx, c, http.MethodGet, route("collections", collection, "releases", name, "page"), nil)
	if err != nil {
		return nil, err
	}
	r := &Release{
		Release: api.Release{ReleaseEntry: api.ReleaseEntry{Entry: p.Entry()}, Manifest: p.Manifest},
		client:  c, artifacts: p.Offered(),
	}
	p.Source = r
	p.DrawFigures = func(ctx context.Context) (render.Figures, error) {
		return compare.DrawFigures(ctx, p.Definition, p.Release, Comparisons{r, waiting})
	}
	return p, nil
}
