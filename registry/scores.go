package registry

import (
	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/render"
	"github.com/ingeotec/acervo/registry/web"
)

// scoredReleases bounds the manifests that one page reads, to fewer than the catalog caches.
const scoredReleases = 12

// scores follows the metrics of a page's model through its own release and the newest others.
func (d *daemon) scores(c *gin.Context, x *signing.Index, page web.Artifact) (render.Scores, error) {
	var names []string
	var cards [][]release.Artifact
	for i, entry := range x.Releases {
		if i < len(x.Releases)-scoredReleases && entry.Name != page.Release {
			continue
		}
		r, err := d.catalog.ReleaseIn(c.Request.Context(), x, entry.Name)
		if err != nil {
			return render.Scores{}, err
		}
		if card, ok := cardOfCell(render.Published{Manifest: r.Manifest, Index: x.Index}, page.File.Cell); ok {
			names = append(names, entry.Name)
			cards = append(cards, []release.Artifact{card})
		}
	}
	return render.ScoresOf(page.Definition, names, cards), nil
}

// cardOfCell finds the card of the model that fills a cell, if it gives metrics.
func cardOfCell(p render.Published, cell collection.Cell) (release.Artifact, bool) {
	model, ok := p.Filling(cell)
	if !ok {
		return release.Artifact{}, false
	}
	card, ok := ownCard(p, model.Artifact)
	return card, ok && !release.IsStale(p.Findings, card.Path) && len(card.Facts.MetricsOf("")) > 0
}
