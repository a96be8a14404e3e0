package registry

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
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
		{get, "/sign-in", api.Anyone, d.page(signInPage)},
		{post, "/sign-in", api.Anyone, d.signIn},
		{post, "/sign-out", api.Anyone, d.signOut},
		{get, "/assets/:name", api.Anyone, asset},
	}
}

// builtIn holds the definitions that ship with acervo, by name.
var builtIn = sync.OnceValue(func() map[string]*collection.Collection {
	definitions := map[string]*collection.Collection{}
	for _, name := range collection.BuiltInNames() {
		definitions[name], _ = collection.BuiltIn(name) // a test parses each
	}
	return definitions
})

// published returns a release as this visitor is shown it.
func (d *daemon) published(c *gin.Context, r *catalog.Release, x *signing.Index) render.Published {
	p := render.Published{Manifest: r.Manifest, Index: x.Index, Base: d.publicURL(c), Language: languageOf(c), Formats: d.formats}
	// Later definitions only lend their words, so the page does without one that cannot be had.
	if current, err := d.catalog.Collection(c.Request.Context(), r.Collection); err == nil {
		p.Today = current
		p.Later = append(p.Later, current)
	}
	// A definition that was added or restored hides the built-in one, which may have been translated since.
	if shipped := builtIn()[r.Collection]; shipped != nil {
		p.Later = append(p.Later, shipped)
	}
	return p
}

// newest names a collection's latest release or, if all are yanked, its last.
func newest(x *signing.Index) string {
	return cmp.Or(x.Aliases[release.Latest], x.Releases[len(x.Releases)-1].Name)
}

// frontPage shows the only collection's newest release, or lists the collections.
func (d *daemon) frontPage(c *gin.Context) (web.Page, error) {
	ctx := c.Request.Context()
	collections, err := d.catalog.Indexed(ctx)
	if err != nil || len(collections) == 0 {
		return web.Welcome{}, err
	}
	var page web.Collections
	for _, name := range collections {
		x, err := d.catalog.Index(ctx, name)
		if err != nil {
			return nil, err
		}
		r, err := d.catalog.ReleaseIn(ctx, x, newest(x))
		if err != nil {
			return nil, err
		}
		if len(collections) == 1 {
			return d.releasePage(c, r, x)
		}
		page.Newest = append(page.Newest, d.published(c, r, x))
	}
	return page, nil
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
	if page.Lost, err = d.lostFiles(ctx, page.Published); err != nil {
		return nil, err
	}
	if page.Mirrors, err = d.syncer.ReleaseMirrors(ctx, r); err != nil {
		return nil, err
	}
	mirrorNamer(d.publicMirrorName).rename(page.Mirrors)
	page.Verdicts, err = d.catalog.Verdicts(ctx, r)
	return page, err
}

func (d *daemon) artifactPage(c *gin.Context) (web.Page, error) {
	ctx := c.Request.Context()
	r, x, err := d.release(c)
	if err != nil {
		return nil, err
	}
	page := web.Artifact{Published: d.published(c, r, x)}
	page.Page, _ = strconv.Atoi(c.Query("page"))
	if page.File, page.Cell, err = d.fileOrCell(r.Manifest, pathParam(c)); err != nil {
		return nil, err
	}
	if page.History, err = d.history(ctx, x, page); err != nil {
		return nil, err
	}
	if page.Instead, err = d.replacement(c, x, r.Release, page.File); err != nil {
		return nil, err
	}
	if page.Gone() != nil {
		return page, nil
	}
	// The card and the preview are extras: the page stands without them.
	if text, err := d.card(ctx, page.Published, page.File); err == nil {
		page.Card, _ = card.Parse(text)
	}
	if page.Card != nil && len(page.Card.Metrics) > 0 {
		if page.Scores, err = d.scores(c, x, page); err != nil {
			return nil, err
		}
	}
	if format := d.formats.Of(r.Definition, page.File.Cell); format.Preview != nil {
		shown := page.File
		if page.IsCell() {
			shown = page.Cell.Files[0]
		}
		inspection, _ := d.publisher.Source(r.Definition, r.Artifacts).Inspection(ctx, shown)
		page.Preview, _ = format.Preview(inspection)
	}
	if page.IsCell() {
		return page, nil
	}
	page.Mirrors, err = d.syncer.ReleaseMirrors(ctx, r)
	return page, err
}

// fileOrCell finds a file, or what stands for a cell of many, with all that fills its cell.
func (d *daemon) fileOrCell(m *release.Manifest, path string) (release.Artifact, release.Filling, error) {
	if a, ok := m.Artifact(path); ok {
		filling, _ := m.Filling(a.Cell)
		return a, filling, nil
	}
	filling, ok := m.FillingAt(path)
	if !ok {
		return release.Artifact{}, filling, m.NoFile(path)
	}
	filling = d.formats.Fillings(m.Definition, filling.Files)[0]
	return filling.Artifact, filling, nil
}

// history lists the releases that gave new bytes to what a page is about, newest first.
func (d *daemon) history(ctx context.Context, x *signing.Index, page web.Artifact) (history []web.Version, err error) {
	var versions []catalog.Version
	if page.IsPart() {
		versions, err = d.catalog.FileHistory(ctx, x.Collection, page.File.Path)
	} else {
		versions, err = d.catalog.History(ctx, x.Collection, page.File.Cell)
	}
	if err != nil {
		return nil, err
	}
	withdrawn, err := d.catalog.WithdrawnFiles(ctx, x.Index)
	if err != nil {
		return nil, err
	}
	for _, v := range versions {
		if _, err := x.Resolve(v.Release); err != nil {
			continue
		}
		gone := slices.ContainsFunc(withdrawn, func(f catalog.WithdrawnFile) bool {
			return f.Release == v.Release && f.Cell == page.File.Cell && (f.Path == v.Path || !page.IsPart())
		})
		if page.IsCell() && v.Files > 1 {
			v.Path = page.File.Path
		}
		history = append(history, web.Version{Version: v, Standing: render.StandingOf(x.Index, v.Release, nil), Withdrawn: gone})
	}
	return history, nil
}

const releasesPerPage = 50

func (d *daemon) releasesPage(c *gin.Context) (web.Page, error) {
	x, err := d.catalog.Index(c.Request.Context(), c.Param("collection"))
	if err != nil {
		return nil, err
	}
	number, _ := strconv.Atoi(c.Query("page"))
	entries, paging := web.PageOf(newestFirst(x.Index), number, releasesPerPage)
	listed, err := d.standings(c.Request.Context(), x.Index, entries)
	return web.Releases{Collection: x.Collection, Listed: listed, Paging: paging}, err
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
	difference := release.Diff(d.formats.Fillings(from.Definition, from.Artifacts), d.formats.Fillings(to.Definition, to.Artifacts))
	return web.Diff{From: d.published(c, from, x), To: d.published(c, to, x), Difference: difference}, nil
}

func (d *daemon) keysPage(c *gin.Context) (web.Page, error) {
	keys, err := d.catalog.Keys(c.Request.Context())
	if err != nil {
		return nil, err
	}
	slices.Reverse(keys)
	page := web.Keys{Keys: keys}
	if page.Collections, err = d.catalog.Indexed(c.Request.Context()); err != nil {
		return nil, err
	}
	name := cmp.Or(c.Query("collection"), inHand(page.Collections, ""))
	if name == "" {
		return page, nil
	}
	x, err := d.catalog.Index(c.Request.Context(), name)
	if err != nil {
		return nil, err
	}
	r, err := d.catalog.ReleaseIn(c.Request.Context(), x, cmp.Or(c.Query("release"), newest(x)))
	if err != nil {
		return nil, err
	}
	page.Of = new(d.published(c, r, x))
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
	published := x.WithoutCandidates()
	entries, _ := web.PageOf(newestFirst(published), 1, render.FeedLength)
	standings, err := d.standings(c.Request.Context(), published, entries)
	if err != nil {
		return err
	}
	var names []string
	for _, s := range standings {
		names = append(names, s.Name)
	}
	notes, err := d.catalog.Notes(c.Request.Context(), x.Collection, names)
	if err != nil {
		return err
	}
	// Only the address picks the language, so that a feed reads the same wherever it is fetched from.
	data, err := render.Feed(published, standings, notes, d.publicURL(c), web.Language(c.Query("lang")))
	if err == nil {
		c.Data(http.StatusOK, "application/atom+xml", data)
	}
	return err
}
