package registry

import (
	"context"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/sync"
)

func (d *daemon) listHolders(c *gin.Context) error {
	sum, err := digest.Parse(c.Param("sha256"))
	if err != nil {
		return err
	}
	found, err := d.catalog.Holders(c.Request.Context(), sum)
	return reply(c, holdersOf(found[sum]), err)
}

func (d *daemon) listHoldersOfMany(c *gin.Context) error {
	request, err := decode[api.Blobs](c)
	if err != nil {
		return err
	}
	found, err := d.catalog.Holders(c.Request.Context(), request.Digests...)
	holders := map[digest.Digest][]api.Holder{}
	for sum, rows := range found {
		holders[sum] = holdersOf(rows)
	}
	return reply(c, holders, err)
}

func holdersOf(rows []catalog.Holder) []api.Holder {
	holders := make([]api.Holder, len(rows))
	for i, row := range rows {
		holders[i] = api.Holder(row)
	}
	return holders
}

func (d *daemon) withdraw(c *gin.Context) error {
	sum, err := digest.Parse(c.Param("sha256"))
	if err != nil {
		return err
	}
	why, err := decode[api.Reason](c)
	if err != nil {
		return err
	}
	return done(c, d.publisher.Withdraw(c.Request.Context(), why.Reason, sum))
}

func (d *daemon) withdrawMany(c *gin.Context) error {
	request, err := decode[api.Withdrawal](c)
	if err != nil {
		return err
	}
	if len(request.Digests) == 0 {
		return fault.Invalid.Errorf("give in sha256 the digests of the files to withdraw")
	}
	return done(c, d.publisher.Withdraw(c.Request.Context(), request.Reason, request.Digests...))
}

func (d *daemon) erase(c *gin.Context) error {
	sum, err := digest.Parse(c.Param("sha256"))
	if err != nil {
		return err
	}
	return d.streamErasure(c, sum)
}

func (d *daemon) eraseMany(c *gin.Context) error {
	request, err := decode[api.Blobs](c)
	if err != nil {
		return err
	}
	return d.streamErasure(c, request.Digests...)
}

func (d *daemon) streamErasure(c *gin.Context, digests ...digest.Digest) error {
	return stream(c, func(ctx context.Context, progress *sync.Progress) ([]api.Erasure, error) {
		return d.syncer.AwaitErasure(ctx, digests, progress)
	})
}
