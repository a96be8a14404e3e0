package registry

import (
	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
)

// maxRestoreBody leaves room for a release's own files in base64, beside the index.
const maxRestoreBody = release.MaxOwnSize/3*4 + maxJSONBody

func (d *daemon) addRestoreDraft(c *gin.Context) error {
	request, err := decodeUpTo[api.RestoreDraft](c, maxRestoreBody, maxJSONValues)
	if err != nil {
		return err
	}
	result, err := d.publisher.RestoreDraft(c.Request.Context(), c.Param("collection"), *request)
	return reply(c, result, err)
}

func (d *daemon) restore(c *gin.Context) error {
	request, err := decode[api.Restore](c)
	if err != nil {
		return err
	}
	result, err := d.publisher.Restore(c.Request.Context(), c.Param("collection"), *request)
	return reply(c, result, err)
}
