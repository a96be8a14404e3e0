package registry

import (
	"context"
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/registry/web"
)

func newestFirst(x *release.Index) []release.Entry {
	entries := slices.Clone(x.Releases)
	slices.Reverse(entries)
	return entries
}

// standings gives those of some of an index's releases, without loading their manifests.
func (d *daemon) standings(ctx context.Context, x *release.Index, entries []release.Entry) ([]render.Standing, error) {
	files, err := d.catalog.WithdrawnFiles(ctx, x)
	if err != nil {
		return nil, err
	}
	withdrawn := map[string][]release.Artifact{}
	for _, f := range files {
		withdrawn[f.Release] = append(withdrawn[f.Release], f.Artifact)
	}
	var standings []render.Standing
	for _, entry := range entries {
		standings = append(standings, render.StandingOf(x, entry.Name, withdrawn[entry.Name]))
	}
	return standings, nil
}

// lostFiles lists the withdrawn files of earlier releases whose cells have been empty from then until this one.
func (d *daemon) lostFiles(ctx context.Context, p render.Published) (lost []web.Lost, _ error) {
	files, err := d.catalog.WithdrawnFiles(ctx, p.Index)
	if err != nil {
		return nil, err
	}
	soFar := map[string]bool{}
	for _, entry := range p.Index.Releases {
		soFar[entry.Name] = true
		if entry.Name == p.Release {
			break
		}
	}
	for _, f := range files {
		withdrawal := p.Withdrawal(f.Artifact)
		if withdrawal != nil && f.Release != p.Release && soFar[f.Release] && !soFar[f.Refilled] {
			lost = append(lost, web.Lost{From: f.Release, WithdrawnFile: render.WithdrawnFile{Artifact: f.Artifact, Withdrawal: *withdrawal}})
		}
	}
	return lost, nil
}

// replacement finds what the latest release offers in the place of a file of another. It may be nil.
func (d *daemon) replacement(c *gin.Context, x *signing.Index, from string, file release.Artifact) (*web.Replacement, error) {
	name := x.Aliases[release.Latest]
	if name == "" || name == from {
		return nil, nil
	}
	latest, err := d.catalog.ReleaseIn(c.Request.Context(), x, name)
	if err != nil {
		return nil, err
	}
	return web.ReplacementIn(d.published(c, latest, x), file), nil
}
