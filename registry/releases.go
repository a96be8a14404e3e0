package registry

import (
	"errors"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
)

func (d *daemon) listCollections(c *gin.Context) error {
	definitions, err := d.catalog.Collections(c.Request.Context())
	entries := make([]api.CollectionEntry, len(definitions))
	for i, definition := range definitions {
		entries[i] = api.CollectionEntry{
			Name: definition.Name, Title: definition.Title, Cells: len(definition.Required()), BuiltIn: definition.BuiltIn, Private: definition.Private,
		}
	}
	return reply(c, entries, err)
}

func (d *daemon) getCollection(c *gin.Context) error {
	definition, err := d.catalog.Collection(c.Request.Context(), c.Param("collection"))
	return reply(c, definition, err)
}

func (d *daemon) putCollection(c *gin.Context) error {
	definition, err := decode[collection.Collection](c)
	if err != nil {
		return err
	}
	if definition.Name != c.Param("collection") {
		return fault.Invalid.Errorf("the definition's name differs from the one in the URL")
	}
	return done(c, d.publisher.AddCollection(c.Request.Context(), definition))
}

func (d *daemon) removeCollection(c *gin.Context) error {
	return done(c, d.publisher.RemoveCollection(c.Request.Context(), c.Param("collection")))
}

func (d *daemon) listReleases(c *gin.Context) error {
	ctx, entries := c.Request.Context(), []api.ReleaseEntry{}
	x, err := d.catalog.Index(ctx, c.Param("collection"))
	if errors.Is(err, fault.NotFound) {
		_, err = d.catalog.Collection(ctx, c.Param("collection"))
	} else if err == nil {
		for _, entry := range x.Releases {
			entries = append(entries, api.ReleaseEntry{Entry: entry, Aliases: x.AliasesOf(entry.Name)})
		}
	}
	return reply(c, entries, err)
}

// release finds the release that a route names, with its collection's index.
func (d *daemon) release(c *gin.Context) (*catalog.Release, *signing.Index, error) {
	return d.catalog.Resolve(c.Request.Context(), c.Param("collection"), c.Param("release"))
}

func (d *daemon) getRelease(c *gin.Context) error {
	return d.replyRelease(c, c.Param("collection"), c.Param("release"))
}

func (d *daemon) replyRelease(c *gin.Context, collection, name string) error {
	x, err := d.catalog.Index(c.Request.Context(), collection)
	if err != nil {
		return err
	}
	entry, err := x.Resolve(name)
	if err != nil {
		return err
	}
	found := api.Release{
		ReleaseEntry: api.ReleaseEntry{Entry: entry, Aliases: x.AliasesOf(entry.Name)},
		URL:          d.publicURL(c) + api.FilePath(collection, entry.Name),
		Withdrawals:  x.Withdrawals,
	}
	if c.Query("manifest") != "false" {
		r, err := d.catalog.ReleaseIn(c.Request.Context(), x, entry.Name)
		if err != nil {
			return err
		}
		found.Manifest = r.Manifest
	}
	return reply(c, found, nil)
}

// publicURL returns the base of links: the setting, or else where the request came to.
func (d *daemon) publicURL(c *gin.Context) string {
	if d.settings.PublicURL != "" {
		return d.settings.PublicURL
	}
	return "http://" + c.Request.Host
}

// artifact finds the artifact that a route names, unless it is withdrawn.
func (d *daemon) artifact(c *gin.Context) (*catalog.Release, release.Artifact, error) {
	r, x, err := d.release(c)
	if err != nil {
		return nil, release.Artifact{}, err
	}
	a, ok := r.Artifact(pathParam(c))
	if !ok {
		return nil, a, r.NoFile(pathParam(c))
	}
	return r, a, x.Available(a.Path, a.Digest)
}

func (d *daemon) getInspection(c *gin.Context) error {
	r, a, err := d.artifact(c)
	if err != nil {
		return err
	}
	inspection, err := d.publisher.Source(r.Definition, r.Artifacts).Inspection(c.Request.Context(), a)
	return reply(c, api.Inspection{Key: d.formats.Subject(r.Definition, a).Key(), Inspection: inspection}, err)
}

func (d *daemon) getInspections(c *gin.Context) error {
	request, err := decode[api.Paths](c)
	if err != nil {
		return err
	}
	if len(request.Paths) > check.MaxBatch {
		return fault.TooLarge.Errorf("ask for up to %d inspections at once", check.MaxBatch)
	}
	r, x, err := d.release(c)
	if err != nil {
		return err
	}
	var artifacts []release.Artifact
	for _, path := range request.Paths {
		a, ok := r.Artifact(path)
		if !ok {
			return r.NoFile(path)
		}
		if err := x.Available(a.Path, a.Digest); err != nil {
			return err
		}
		artifacts = append(artifacts, a)
	}
	inspections, err := check.Inspections(c.Request.Context(), d.publisher.Source(r.Definition, r.Artifacts), artifacts)
	found := make([]api.Inspection, len(inspections))
	for i, inspection := range inspections {
		found[i] = api.Inspection{Key: d.formats.Subject(r.Definition, artifacts[i]).Key(), Inspection: inspection}
	}
	return reply(c, found, err)
}

func (d *daemon) yank(c *gin.Context) error {
	why, err := decode[api.Reason](c)
	if err != nil {
		return err
	}
	return done(c, d.publisher.Yank(c.Request.Context(), c.Param("collection"), c.Param("release"), why.Reason))
}

func (d *daemon) unyank(c *gin.Context) error {
	return done(c, d.publisher.Unyank(c.Request.Context(), c.Param("collection"), c.Param("release")))
}

func (d *daemon) alias(c *gin.Context) error {
	target, err := decode[api.Target](c)
	if err != nil {
		return err
	}
	return done(c, d.publisher.Alias(c.Request.Context(), c.Param("collection"), c.Param("alias"), target.Release, target.Consent))
}

func (d *daemon) unalias(c *gin.Context) error {
	return done(c, d.publisher.Unalias(c.Request.Context(), c.Param("collection"), c.Param("alias")))
}
