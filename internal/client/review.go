package client

import (
	"context"
	"net/http"

	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
)

// Approve publishes a candidate, and returns the release.
func (c *Client) Approve(ctx context.Context, collection, name string, consent draft.Consent) (api.ReleaseEntry, error) {
	path := route("collections", collection, "candidates", name, "approval") + "?manifest=false"
	return call[api.ReleaseEntry](ctx, c, http.MethodPost, path, consent)
}

// Discard gives up a candidate.
func (c *Client) Discard(ctx context.Context, collection, name string) error {
	return c.send(ctx, http.MethodDelete, route("collections", collection, "candidates", name), nil)
}

// Exposure says what making a private collection public would show, and where.
func (c *Client) Exposure(ctx context.Context, collection string) (api.Exposure, error) {
	return call[api.Exposure](ctx, c, http.MethodGet, route("collections", collection, "exposure"), nil)
}

// MakePublic makes a collection public, unless it has gained a release since the exposure was read.
func (c *Client) MakePublic(ctx context.Context, collection string, agreed api.Exposure) error {
	request := api.MakePublic{Releases: []string{}}
	for _, entry := range agreed.Releases {
		request.Releases = append(request.Releases, entry.Name)
	}
	return c.send(ctx, http.MethodPost, route("collections", collection, "public"), request)
}
