package client

import (
	"context"
	"net/http"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/render/page"
)

// Page returns what a page may say of a release. Its figures call waiting if they take long.
func (c *Client) Page(ctx context.Context, collection, name string, waiting func()) (*page.Release, error) {
	p, err := call[*page.Release](ctx, c, http.MethodGet, route("collections", collection, "releases", name, "page"), nil)
	if err != nil {
		return nil, err
	}
	r := &Release{
		Release: api.Release{ReleaseEntry: api.ReleaseEntry{Entry: p.Entry()}, Manifest: p.Manifest},
		client:  c, artifacts: p.Offered(),
	}
	p.Source, p.Matrices = r, Comparisons{r, waiting}
	return p, nil
}
