package registry

import (
	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/release/verdict"
)

func (d *daemon) listVerdicts(c *gin.Context) error {
	r, _, err := d.release(c)
	if err != nil {
		return err
	}
	verdicts, err := d.catalog.Verdicts(c.Request.Context(), r)
	return reply(c, verdicts, err)
}

func (d *daemon) addVerdicts(c *gin.Context) error {
	record, err := decode[verdict.Record](c)
	if err != nil {
		return err
	}
	return done(c, d.publisher.Record(c.Request.Context(), c.Param("collection"), c.Param("release"), *record))
}
