package registry

import (
	"strconv"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check/draft"
)

// A draft lists every file, and may have a waiver for each.
const (
	maxDraftBody   = 128 << 20
	maxDraftValues = 8 * draft.MaxFiles
)

func (d *daemon) addDraft(c *gin.Context) error {
	request, err := decodeUpTo[draft.Request](c, maxDraftBody, maxDraftValues)
	if err != nil {
		return err
	}
	if err := d.authorizeDraft(c, request); err != nil {
		return err
	}
	result, err := d.publisher.Draft(c.Request.Context(), c.Param("collection"), *request, d.syncer, c.Query("dry_run") == "true")
	return reply(c, result, err)
}

func (d *daemon) upload(c *gin.Context) error {
	offset, err := strconv.ParseInt(c.DefaultQuery("offset", "0"), 10, 64)
	if err != nil {
		return fault.Invalid.Errorf("the offset must be a number of bytes")
	}
	body := newUploadBody(c.Request)
	defer body.Close()
	if err := d.publisher.Receive(c.Request.Context(), c.Param("draft"), pathParam(c), offset, body); err != nil {
		return err
	}
	d.metrics.received.Add(float64(body.came.Load()))
	return done(c, nil)
}

func (d *daemon) uploadBundle(c *gin.Context) error {
	body := newUploadBody(c.Request)
	defer body.Close()
	if err := d.publisher.ReceiveBundle(c.Request.Context(), c.Param("draft"), body); err != nil {
		return err
	}
	d.metrics.received.Add(float64(body.came.Load()))
	return done(c, nil)
}

func (d *daemon) publish(c *gin.Context) error {
	collection, name, err := d.publisher.Publish(c.Request.Context(), c.Param("draft"))
	if err != nil {
		return err
	}
	return d.replyRelease(c, collection, name)
}
