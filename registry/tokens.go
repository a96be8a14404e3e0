package registry

import (
	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/client/api"
)

func (d *daemon) addToken(c *gin.Context) error {
	wanted, err := decode[api.Token](c)
	if err != nil {
		return err
	}
	token, err := d.catalog.CreateToken(c.Request.Context(), *wanted)
	return reply(c, token, err)
}

func (d *daemon) listTokens(c *gin.Context) error {
	tokens, err := d.catalog.ListTokens(c.Request.Context())
	return reply(c, tokens, err)
}

func (d *daemon) revokeToken(c *gin.Context) error {
	return done(c, d.catalog.Revoke(c.Request.Context(), c.Param("token"), d.publisher.AfterRevocation))
}
