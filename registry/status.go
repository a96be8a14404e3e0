package registry

import (
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/verdict"
)

// status gathers how each kind of background work stands.
func (d *daemon) status(c *gin.Context) error {
	ctx, only := c.Request.Context(), c.Query("collection")
	if err := d.catalog.RequireCover(ctx, only); err != nil {
		return err
	}
	status, err := d.syncer.Status(ctx, only, api.Listing(c.Query("releases")))
	if err != nil {
		return err
	}
	if status.GitDocs, err = d.docs.Status(ctx); err != nil {
		return err
	}
	if status.Reproductions, err = d.catalog.Reproductions(ctx); err != nil {
		return err
	}
	if only != "" {
		status.GitDocs = slices.DeleteFunc(status.GitDocs, func(p api.GitDoc) bool { return p.Collection != only })
		status.Reproductions = slices.DeleteFunc(status.Reproductions, func(r verdict.Reproduction) bool { return r.Collection != only })
	}
	return reply(c, status, nil)
}
