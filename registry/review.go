package registry

import (
	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
)

func (d *daemon) approve(c *gin.Context) error {
	consent, err := decode[draft.Consent](c)
	if err != nil {
		return err
	}
	if err := d.publisher.Approve(c.Request.Context(), c.Param("collection"), c.Param("release"), *consent, d.syncer); err != nil {
		return err
	}
	return d.getRelease(c)
}

func (d *daemon) discard(c *gin.Context) error {
	return done(c, d.publisher.Discard(c.Request.Context(), c.Param("collection"), c.Param("release")))
}

// sendCandidates gives `pull` the signed list against which it verifies a candidate.
func (d *daemon) sendCandidates(c *gin.Context) error {
	x, err := d.catalog.Index(c.Request.Context(), c.Param("collection"))
	if err != nil {
		return err
	}
	if len(x.WithoutCandidates().Releases) == len(x.Releases) {
		return release.Unknown(x.Collection, release.CandidatesFile)
	}
	signed, err := d.publisher.SignCandidates(c.Request.Context(), x.Index)
	return reply(c, signed, err)
}

// getExposure says what making a collection public would show, and where.
func (d *daemon) getExposure(c *gin.Context) error {
	collection := c.Param("collection")
	releases, err := d.publisher.WouldExpose(c.Request.Context(), collection)
	if err != nil {
		return err
	}
	exposure := api.Exposure{Releases: releases, Places: []string{d.publicURL(c)}}
	for _, m := range d.syncer.Mirrors {
		if m.MayHold(collection, false) && !m.MayHold(collection, true) {
			exposure.Places = append(exposure.Places, m.About(collection).Location)
		}
	}
	for _, page := range d.settings.Docs {
		if page.Collection == collection {
			exposure.Places = append(exposure.Places, page.Repo)
		}
	}
	return reply(c, exposure, nil)
}

func (d *daemon) makePublic(c *gin.Context) error {
	agreed, err := decode[api.MakePublic](c)
	if err != nil {
		return err
	}
	return done(c, d.publisher.MakePublic(c.Request.Context(), c.Param("collection"), agreed.Releases))
}
