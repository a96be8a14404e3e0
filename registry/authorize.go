package registry

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/registry/access"
)

// A route that needs a token needs one that covers the collection in its path or of its
// draft. If it has neither, a token that is limited to collections will not do. These differ.
var (
	// Their handlers find the collection in the request and require its cover, or they concern none.
	coveredByHandler = []string{api.Prefix + "/status", api.Prefix + "/sync", api.Prefix + "/probe"}
	// A restore brings keys and withdrawals, which all collections share.
	coverWholeDaemon = []string{aCollection + "/restore", aCollection + "/restore/drafts"}
)

// authorize lets a request through to its route. On one that is open to anyone,
// the gatekeeper still decides what the caller is shown.
func (d *daemon) authorize(c *gin.Context, r route) error {
	if r.scope == api.Anyone {
		return nil
	}
	ctx, err := d.catalog.Authorize(c.Request.Context(), r.scope)
	if err != nil {
		return err
	}
	c.Request = c.Request.WithContext(ctx)

	switch {
	case slices.Contains(coveredByHandler, r.path):
		return nil
	case slices.Contains(coverWholeDaemon, r.path):
		return d.catalog.RequireCover(ctx, access.WholeDaemon)
	case c.Param("draft") == "":
		return d.catalog.RequireCover(ctx, c.Param("collection"))
	}
	collection, request, err := d.publisher.DraftRequest(ctx, c.Param("draft"))
	if err != nil {
		return err
	}
	if err := d.catalog.RequireCover(ctx, collection); err != nil {
		return err
	}
	return d.authorizeDraft(c, request)
}

// authorizeDraft keeps a token that may only propose to the drafts of candidates.
func (d *daemon) authorizeDraft(c *gin.Context, request *draft.Request) error {
	if request.Candidate {
		return nil
	}
	if _, err := d.catalog.Authorize(c.Request.Context(), api.Publish); err != nil {
		return fmt.Errorf("%w; it can publish with --candidate", err)
	}
	return nil
}

// blameToken adds to "not found" that the caller's token does not work, which may be why.
func (d *daemon) blameToken(c *gin.Context, err error) error {
	if !errors.Is(err, fault.NotFound) {
		return err
	}
	if refusal := d.catalog.Refusal(c.Request.Context()); refusal != "" {
		return fmt.Errorf("%w (only what is public was looked at, since %s)", err, refusal)
	}
	return err
}
