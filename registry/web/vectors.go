package web

import (
	"strings"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

// A VectorsOffer is the form, and the lines to paste, that ask a model for some words' vectors.
type VectorsOffer struct {
	Route    string
	Limit    int // of different words
	Snippets []render.Snippet
}

// Vectors returns nil unless the page is about a fastText model that acervo can read.
func (a Artifact) Vectors() *VectorsOffer {
	isModel := a.Definition.FormatOf(a.File.Cell) == fasttext.BinName && !a.IsCell()
	isQuantised := strings.HasSuffix(a.File.Path, ".ftz")
	if !isModel || isQuantised || release.FactsAs[fasttext.Facts](a.File.Facts).Dim == 0 {
		return nil
	}
	route := api.VectorsPath(a.Collection, a.Release, a.File.Path)
	return &VectorsOffer{Route: route, Limit: api.MaxVectors, Snippets: a.VectorRequests(a.File.Path, route)}
}
