package registry

import (
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/signing"
)

func (d *daemon) sweep(c *gin.Context) error {
	request, err := decode[api.Sweep](c)
	if err != nil {
		return err
	}
	if request.IdleSeconds < 0 || request.IdleSeconds > 1<<32 {
		return fault.Invalid.Errorf("a draft cannot have been idle for %d seconds", request.IdleSeconds)
	}
	swept, err := d.publisher.Sweep(c.Request.Context(), time.Duration(request.IdleSeconds)*time.Second)
	return reply(c, swept, err)
}

func (d *daemon) listKeys(c *gin.Context) error {
	keys, err := d.catalog.Keys(c.Request.Context())
	return reply(c, keys, err)
}

func (d *daemon) addKey(c *gin.Context) error {
	request, err := decode[api.NewKey](c)
	if err != nil {
		return err
	}
	secret, err := signing.NewSecret()
	if request.Secret != "" {
		secret, err = signing.ParseSecret(request.Secret)
	}
	if err != nil {
		return err
	}
	if err := d.publisher.UseKey(c.Request.Context(), secret); err != nil {
		return err
	}
	return d.listKeys(c)
}

func (d *daemon) listEvents(c *gin.Context) error {
	limit, err := strconv.Atoi(c.DefaultQuery("limit", "100"))
	if err != nil || limit < 1 || limit > 100_000 {
		return fault.Invalid.Errorf("the limit must be a number from 1 to 100000")
	}
	rows, err := d.catalog.Events(c.Request.Context(), limit)
	events := make([]api.Event, len(rows))
	for i, row := range rows {
		events[i] = api.Event(row)
	}
	return reply(c, events, err)
}
