package registry

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/registry/web"
)

func (d *daemon) siteRoutes() []route {
	const aRelease = "/releases/:collection/:release"
	return []route{
		{get, "/", api.Anyone, d.page(d.frontPage)},
		{get, "/keys", api.Anyone, d.page(d.keysPage)},
		{get, "/releases/:collection", api.Anyone, d.page(d.releasesPage)},
		{get, "/diff/:collection", api.Anyone, d.page(d.diffPage)},
		{get, aRelease, api.Anyone, d.page(d.namedReleasePage)},
		{get, aRelease + "/files/*path", api.Anyone, d.page(d.artifactPage)},
		{get, aRelease + "/about/:name", api.Anyone, d.about},
		{get, aRelease + "/compare", api.Anyone, d.costlyPage(d.comparePage)},
		{get, aRelease + "/compare/:what", api.Anyone, d.costlyPage(d.comparePage)},
		{post, aRelease + "/compare/:what", api.Anyone, d.postedText(d.costlyPage(d.comparePage))},
		{get, "/feed/:collection", api.Anyone, d.feed},
		{get, "/assets/:name", api.Anyone, asset},
	}
}

func (d *daemon) published(c *gin.Context, r *catalog.Release, x *signing.Index) render.Published {
	return render.Published{Manifest: r.Manifest, Index: x.Index, Base: d.publicURL(c)}
}

// frontIndex returns the index of the collection that the front page shows, or nil.
func (d *daemon) frontIndex(c *gin.Context) (*signing.Index, error) {
	indexed, err := d.catalog.Indexed(c.Request.Context())
	if err != nil || len(indexed) == 0 {
		return nil, err
	}
	return d.catalog.Index(c.Request.Context(), preferred(indexed, ""))
}

func (d *daemon) frontPage(c *gin.Context) (web.Page, error) {
	x, err := d.frontIndex(c)
	if x == nil {
		return web.Welcome{}, err
	}
	r, err := d.catalog.ReleaseIn(c.Request.Context(), x, release.Latest)
	if errors.Is(err, fault.NotFound) {
		return web.Releases{Index: x.Index}, nil
	}
	if err != nil {
		return nil, err
	}
	return d.releasePage(c, r, x)
}

func (d *daemon) namedReleasePage(c *gin.Context) (web.Page, error) {
	r, x, err := d.release(c)
	if err != nil {
		return nil, err
	}
	return d.releasePage(c, r, x)
}

func (d *daemon) releasePage(c *gin.Context, r *catalog.Release, x *signing.Index) (_ web.Page, err error) {
	ctx := c.Request.Context()
	page := web.Release{
		Published: d.published(c, r, x),
		Filter:    filterOf(c),
	}
	// A corpus.json that was waived or is damaged must not take the page down.
	stats, _ := corpusstats.Of(ctx, d.publisher.Source(r.Definition, page.Offered()))
	page.Corpus = render.CorpusOf(r.Definition, r.Artifacts, stats)
	if page.Mirrors, err = d.syncer.ReleaseMirrors(ctx, r); err != nil {
		return nil, err
	}
	page.Verdicts, err = d.catalog.Verdicts(ctx, r)
	return page, err
}

func (d *daemon) artifactPage(c *gin.Context) (web.Page, error) {
	ctx := c.Request.Context()
	r, x, err := d.release(c)
	if err != nil {
		return nil, err
	}
	a, ok := r.Artifact(pathParam(c))
	if !ok {
		return nil, r.NoFile(pathParam(c))
	}
	page := web.Artifact{Published: d.published(c, r, x), File: a}
	if page.History, err = d.catalog.History(ctx, r.Collection, a.Cell); err != nil || page.Withdrawal(a) != nil {
		return page, err
	}
	// The card and the preview are extras: the page stands without them.
	if text, err := d.card(ctx, page.Published, a); err == nil {
		page.Card, _ = card.Parse(text)
	}
	if format := r.Definition.FormatOf(a.Cell); !render.IsModel(format) {
		inspection, _ := d.publisher.Source(r.Definition, r.Artifacts).Inspection(ctx, a)
		page.Preview, _ = check.PreviewOf(format, inspection)
	}
	page.Mirrors, err = d.syncer.ReleaseMirrors(ctx, r)
	return page, err
}

func (d *daemon) releasesPage(c *gin.Context) (web.Page, error) {
	x, err := d.catalog.Index(c.Request.Context(), c.Param("collection"))
	if err != nil {
		return nil, err
	}
	number, _ := strconv.Atoi(c.Query("page"))
	return web.Releases{Index: x.Index, Page: min(max(number, 0), len(x.Releases))}, nil
}

func (d *daemon) diffPage(c *gin.Context) (web.Page, error) {
	ctx := c.Request.Context()
	to, x, err := d.catalog.Resolve(ctx, c.Param("collection"), c.DefaultQuery("to", release.Latest))
	if err != nil {
		return nil, err
	}
	from, err := d.catalog.ReleaseIn(ctx, x, cmp.Or(c.Query("from"), to.Parent, to.Release))
	if err != nil {
		return nil, err
	}
	return web.Diff{Collection: to.Collection, From: from.Release, To: to.Release, Difference: release.Diff(from.Artifacts, to.Artifacts)}, nil
}

func (d *daemon) keysPage(c *gin.Context) (web.Page, error) {
	keys, err := d.catalog.Keys(c.Request.Context())
	if err != nil {
		return nil, err
	}
	slices.Reverse(keys)
	page := web.Keys{Keys: keys}
	x, err := d.frontIndex(c)
	if name := c.Query("collection"); name != "" {
		x, err = d.catalog.Index(c.Request.Context(), name)
	}
	if err != nil || x == nil {
		return page, err
	}
	r, err := d.catalog.ReleaseIn(c.Request.Context(), x, cmp.Or(c.Query("release"), x.Aliases[release.Latest], x.Releases[0].Name))
	if err != nil {
		return nil, err
	}
	page.Files = d.publicURL(c) + api.FilePath(r.Collection, r.Release)
	page.Signer, err = d.signerOf(c, x, r)
	return page, err
}

// signerOf returns the key that signed a release.
func (d *daemon) signerOf(c *gin.Context, x *signing.Index, r *catalog.Release) (string, error) {
	file, err := d.store.Open(c.Request.Context(), r.Files[release.SignatureFile].Digest)
	if err != nil {
		return "", err
	}
	defer file.Close()
	signature, err := io.ReadAll(file)
	return signing.Signer(x.PublicKeys(), signature), err
}

// about serves a release's citations and metadata.
func (d *daemon) about(c *gin.Context) error {
	r, x, err := d.release(c)
	if err != nil {
		return err
	}
	p, contentType := d.published(c, r, x), "text/plain; charset=utf-8"
	var data []byte
	switch c.Param("name") {
	case "citation.bib":
		data = []byte(p.BibTeX())
	case "CITATION.cff":
		data, err = p.CFF()
	case "registry.txt":
		data = p.Pooch()
	case "picked.sha256":
		data, err = pickedSums(c, r, p)
	case "croissant.json":
		data, err = p.Croissant()
		contentType = "application/ld+json"
	case "schema.json":
		data, err = p.SchemaOrg()
		contentType = "application/ld+json"
	default:
		err = fault.NotFound.Errorf("a release has citation.bib, CITATION.cff, croissant.json, schema.json, registry.txt and picked.sha256")
	}
	if err == nil {
		c.Data(http.StatusOK, contentType, data)
	}
	return err
}

func (d *daemon) feed(c *gin.Context) error {
	x, err := d.catalog.Index(c.Request.Context(), c.Param("collection"))
	if err != nil {
		return err
	}
	data, err := render.Feed(x.Index, d.publicURL(c))
	if err == nil {
		c.Data(http.StatusOK, "application/atom+xml", data)
	}
	return err
}
