package client

import (
	"context"
	"net/http"

	"github.com/ingeotec/acervo/internal/release/verdict"
)

// Verdicts returns the latest verdict recorded on each of the release's regions.
func (r *Release) Verdicts(ctx context.Context) ([]verdict.Recorded, error) {
	return call[[]verdict.Recorded](ctx, r.client, http.MethodGet, r.verdictsRoute(), nil)
}

// Record attaches verdicts to the release.
func (r *Release) Record(ctx context.Context, record verdict.Record) error {
	return r.client.send(ctx, http.MethodPost, r.verdictsRoute(), record)
}

func (r *Release) verdictsRoute() string {
	return route("collections", r.Manifest.Collection, "releases", r.Name, "verdicts")
}
