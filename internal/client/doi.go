package client

import (
	"context"
	"net/http"

	"github.com/ingeotec/acervo/internal/client/api"
)

// SetDOI records a release's DOI in the signed index, or with "" takes it out.
func (c *Client) SetDOI(ctx context.Context, collection, name, doi string) error {
	return c.send(ctx, http.MethodPut, route("collections", collection, "releases", name, "doi"), api.DOI{DOI: doi})
}

// Deposits lists the records that were opened for a collection's releases, newest release first.
func (c *Client) Deposits(ctx context.Context, collection string) ([]api.Deposit, error) {
	return call[[]api.Deposit](ctx, c, http.MethodGet, route("collections", collection, "deposits"), nil)
}

// NoteDeposit returns the release's record at the service, which is another if one was noted first.
func (c *Client) NoteDeposit(ctx context.Context, collection, name string, deposit api.NewDeposit) (api.Deposit, error) {
	return call[api.Deposit](ctx, c, http.MethodPut, route("collections", collection, "releases", name, "deposit"), deposit)
}
