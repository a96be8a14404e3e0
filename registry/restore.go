package registry

import (
	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/client/api"
)

func (d *daemon) addRestoreDraft(c *gin.Context) error {
	request, err := decode[api.RestoreDraft](c)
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
