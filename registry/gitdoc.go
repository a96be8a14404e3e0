package registry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/internal/render/gitdoc"
	"github.com/ingeotec/acervo/internal/research/compare"
	"github.com/ingeotec/acervo/registry/access"
	"github.com/ingeotec/acervo/registry/gitdocs"
)

// getGitDoc gives only what the public may see, whoever asks, since it ends in a git repository.
func (d *daemon) getGitDoc(c *gin.Context) error {
	if _, _, err := d.release(c); err != nil {
		return err
	}
	c.Request = c.Request.WithContext(access.Anonymous(c.Request.Context()))
	r, x, err := d.release(c)
	if errors.Is(err, fault.NotFound) {
		return fault.Conflict.Errorf("%s is not public, and a page in git shows only what is", c.Param("release"))
	}
	if err != nil {
		return err
	}
	gathered, err := inTurn(c, d.anonymous.pages, func() (*gitdoc.Subject, error) {
		return d.gather(c.Request.Context(), r, x, d.publicURL(c))
	})
	return reply(c, gathered, err)
}

// gather collects what a page may say of a release.
func (d *daemon) gather(ctx context.Context, r *catalog.Release, x *signing.Index, base string) (*gitdoc.Subject, error) {
	today, err := d.catalog.Collection(ctx, r.Collection)
	if err != nil {
		return nil, err
	}
	p := &gitdoc.Subject{Published: render.Published{Manifest: r.Manifest, Index: x.Index, Base: base, Formats: d.formats, Today: today}}
	p.Source = d.publisher.Source(r.Definition, p.Offered())
	p.DrawFigures = func(ctx context.Context) (render.Figures, error) {
		return compare.DrawFigures(ctx, r.Definition, r.Release, d.studies.Of(r, x))
	}
	if r.Parent != "" {
		parent, err := d.catalog.Release(ctx, r.Collection, r.Parent)
		if err != nil {
			return nil, err
		}
		p.Changes = release.Diff(parent.Fillings(), r.Fillings()).String()
	}
	mirrors, err := d.syncer.ReleaseMirrors(ctx, r)
	if err != nil {
		return nil, err
	}
	for _, m := range mirrors {
		p.AddMirror(m.Name, m.Links)
	}
	verdicts, err := d.catalog.Verdicts(ctx, r)
	p.Verdicts = render.Verdicts(verdicts).Table()
	return p, err
}

// newDocs makes the service that writes the settings' pages.
func (d *daemon) newDocs() *gitdocs.Service {
	return &gitdocs.Service{
		Targets: d.settings.Docs, Catalog: d.catalog.Catalog, Cache: d.data.Path("git"), Log: d.log,
		Gather: func(ctx context.Context, r *catalog.Release, x *signing.Index) (*gitdoc.Subject, error) {
			return d.gather(ctx, r, x, cmp.Or(d.settings.PublicURL, d.url))
		},
	}
}

func (d *daemon) getCard(c *gin.Context) error {
	r, a, err := d.artifact(c)
	if err != nil {
		return err
	}
	x, err := d.catalog.Index(c.Request.Context(), r.Collection)
	if err != nil {
		return err
	}
	published := render.Published{Manifest: r.Manifest, Index: x.Index, Base: d.publicURL(c), Formats: d.formats}
	text, err := inTurn(c, d.anonymous.pages, func() ([]byte, error) { return d.card(c.Request.Context(), published, a) })
	if err == nil {
		d.send(c, release.ReadmeFile, digest.Of(text), bytes.NewReader(text))
	}
	return err
}

// card returns an artifact's own card or, for a model with none, a generated one.
func (d *daemon) card(ctx context.Context, p render.Published, a release.Artifact) ([]byte, error) {
	source := d.publisher.Source(p.Definition, p.Offered())
	if own, ok := ownCard(p, a); ok {
		file, err := source.Open(ctx, own)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(digest.Verified(io.LimitReader(file, card.MaxSize), own.Ref))
	}
	if !d.formats.Of(p.Definition, a.Cell).IsModel() || p.Definition.ShapeOf(a.Cell) != collection.OneFile {
		return nil, fault.NotFound.Errorf("%s is not a model, and has no card", a.Path)
	}
	stats, err := corpusstats.Of(ctx, source)
	if err != nil {
		return nil, err
	}
	return p.Card(a, stats)
}

// ownCard finds the card that was published with an artifact: the one whose path has the same stem,
// or a folder's README.
// A model does not get a card that was written for an earlier one.
func ownCard(p render.Published, a release.Artifact) (release.Artifact, bool) {
	if strings.HasSuffix(a.Path, "/") {
		return release.Find(p.Offered(), path.Join(a.Path, release.ReadmeFile))
	}
	for _, other := range p.Offered() {
		if release.Stem(other.Path) == release.Stem(a.Path) && p.Definition.FormatOf(other.Cell) == card.Name {
			return other, other.Path == a.Path || !release.IsStale(p.Findings, other.Path)
		}
	}
	return release.Artifact{}, false
}
