package registry

import (
	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/client/api"
)

func (d *daemon) putDOI(c *gin.Context) error {
	body, err := decode[api.DOI](c)
	if err != nil {
		return err
	}
	return done(c, d.publisher.SetDOI(c.Request.Context(), c.Param("collection"), c.Param("release"), body.DOI))
}

func (d *daemon) listDeposits(c *gin.Context) error {
	rows, err := d.catalog.Deposits(c.Request.Context(), c.Param("collection"))
	deposits := make([]api.Deposit, len(rows))
	for i, row := range rows {
		deposits[i] = api.Deposit(row)
	}
	return reply(c, deposits, err)
}

func (d *daemon) putDeposit(c *gin.Context) error {
	offered, err := decode[api.NewDeposit](c)
	if err != nil {
		return err
	}
	noted, err := d.publisher.NoteDeposit(c.Request.Context(), c.Param("collection"), c.Param("release"), *offered)
	return reply(c, api.Deposit(noted), err)
}
