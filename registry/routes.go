package registry

import (
	_ "embed"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/registry/web"
)

//go:embed openapi.yaml
var openAPI []byte

// A route says who may call it, so that none can be added without deciding that.
// What a caller is then shown is up to the gatekeeper, which is the only catalog that a handler has.
type route struct {
	method, path string
	scope        api.Scope
	handle       handler
}

// A handler writes its reply, or returns the error that becomes one.
type handler func(*gin.Context) error

const (
	get  = http.MethodGet // and HEAD
	put  = http.MethodPut
	post = http.MethodPost
	del  = http.MethodDelete

	aCollection = api.Prefix + "/collections/:collection"
	aRelease    = aCollection + "/releases/:release"
)

func (d *daemon) routes() []route {
	own := []route{
		{get, "/healthz", api.Anyone, d.health},
		{get, "/readyz", api.Anyone, d.readiness},
		{get, "/metrics", api.Anyone, d.exposeMetrics},
		{get, "/openapi.yaml", api.Anyone, describe},
		{get, "/files/:collection/*path", api.Anyone, d.download},

		{get, api.Prefix + "/collections", api.Anyone, d.listCollections},
		{get, aCollection, api.Anyone, d.getCollection},
		{put, aCollection, api.Admin, d.putCollection},
		{del, aCollection, api.Admin, d.removeCollection},
		{get, aCollection + "/releases", api.Anyone, d.listReleases},
		{get, aRelease, api.Anyone, d.getRelease},
		{get, aRelease + "/inspections/*path", api.Anyone, d.getInspection},
		{post, aRelease + "/inspections", api.Read, d.getInspections},
		{get, aRelease + "/compare/:what", api.Anyone, d.getComparison},
		{get, aRelease + "/verdicts", api.Anyone, d.listVerdicts},
		{post, aRelease + "/verdicts", api.Publish, d.addVerdicts},
		{get, aRelease + "/cards/*path", api.Anyone, d.getCard},
		{post, aRelease + "/vectors/*path", api.Anyone, d.sendVectors},
		{get, aRelease + "/page", api.Anyone, d.getGitDoc},
		{put, aRelease + "/yank", api.Publish, d.yank},
		{del, aRelease + "/yank", api.Publish, d.unyank},
		{put, aCollection + "/aliases/:alias", api.Publish, d.alias},
		{del, aCollection + "/aliases/:alias", api.Publish, d.unalias},
		{put, aRelease + "/doi", api.Publish, d.putDOI},
		{put, aRelease + "/deposit", api.Publish, d.putDeposit},
		{get, aCollection + "/deposits", api.Publish, d.listDeposits},

		{post, aCollection + "/drafts", api.Propose, d.addDraft},
		{put, api.Prefix + "/drafts/:draft/files/*path", api.Propose, d.upload},
		{put, api.Prefix + "/drafts/:draft/bundle", api.Propose, d.uploadBundle},
		{put, api.Prefix + "/probe", api.Propose, d.probe},
		{post, api.Prefix + "/drafts/:draft/publish", api.Propose, d.publish},
		{post, aCollection + "/candidates/:release/approval", api.Publish, d.approve},
		{del, aCollection + "/candidates/:release", api.Publish, d.discard},
		{get, aCollection + "/exposure", api.Admin, d.getExposure},
		{post, aCollection + "/public", api.Admin, d.makePublic},
		{post, aCollection + "/restore/drafts", api.Admin, d.addRestoreDraft},
		{post, aCollection + "/restore", api.Admin, d.restore},

		{get, aRelease + "/mirrors", api.Anyone, d.listReleaseMirrors},
		{get, api.Prefix + "/status", api.Publish, d.status},
		{post, api.Prefix + "/sync", api.Publish, d.sync},
		{post, api.Prefix + "/scrub", api.Admin, d.scrub},
		{post, api.Prefix + "/blobs/:sha256/erasure", api.Admin, d.erase},
		{post, api.Prefix + "/erasures", api.Admin, d.eraseMany},

		{get, api.Prefix + "/blobs/:sha256/holders", api.Admin, d.listHolders},
		{put, api.Prefix + "/blobs/:sha256/withdrawal", api.Admin, d.withdraw},
		{post, api.Prefix + "/holders", api.Admin, d.listHoldersOfMany},
		{post, api.Prefix + "/withdrawals", api.Admin, d.withdrawMany},
		{post, api.Prefix + "/gc", api.Admin, d.sweep},
		{get, api.Prefix + "/keys", api.Anyone, d.listKeys},
		{post, api.Prefix + "/keys", api.Admin, d.addKey},
		{get, api.Prefix + "/tokens", api.Admin, d.listTokens},
		{post, api.Prefix + "/tokens", api.Admin, d.addToken},
		{del, api.Prefix + "/tokens/:token", api.Admin, d.revokeToken},
		{get, api.Prefix + "/audit", api.Admin, d.listEvents},
	}
	return slices.Concat(own, d.hubRoutes("/api/models/", "/"), d.hubRoutes("/api/datasets/", "/datasets/"))
}

func (d *daemon) router() http.Handler {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	for _, r := range append(d.routes(), d.siteRoutes()...) {
		handle := d.wrap(r)
		router.Handle(r.method, r.path, handle)
		if r.method == get {
			router.HEAD(r.path, handle)
		}
	}
	router.NoRoute(d.wrap(route{path: "none", handle: d.noRoute}))
	return router
}

func (d *daemon) noRoute(c *gin.Context) error {
	switch {
	case foreignRepo.MatchString(c.Request.URL.Path):
		return asHub(noRepo)(c)
	case strings.Contains(c.GetHeader("Accept"), "text/html"):
		return d.page(func(*gin.Context) (web.Page, error) { return nil, fault.NotFound.Errorf("there is no page here") })(c)
	default:
		return fault.NotFound.Errorf("there is no such route; /openapi.yaml lists them")
	}
}

func describe(c *gin.Context) error {
	c.Data(http.StatusOK, "application/yaml", openAPI)
	return nil
}

func (d *daemon) health(c *gin.Context) error {
	c.String(http.StatusOK, "ok\n")
	return nil
}

func (d *daemon) readiness(c *gin.Context) error {
	if d.catalog.Ping(c.Request.Context()) != nil {
		return errDatabaseDown
	}
	return d.health(c)
}
