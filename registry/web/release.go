package web

import (
	"html/template"
	"slices"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/client/pull"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/render"
)

// A Release is a release's page.
type Release struct {
	render.Published
	Lost     []Lost
	Corpus   render.Corpus
	Mirrors  []api.ReleaseMirror
	Verdicts []verdict.Recorded
	Filter   pull.Filter // what the visitor has ticked
}

// A Lost file is one that a release lacks because it was withdrawn from an earlier one.
type Lost struct {
	From string // the last release that had it
	render.WithdrawnFile
}

// Template implements Page.
func (Release) Template() string { return "release.html" }

// Others lists the cells that have no place in the grid.
func (r Release) Others() []FileLink {
	return cellLinks(r.Published, func(filling release.Filling) bool {
		kind, _ := r.Definition.Kind(filling.Kind)
		for _, form := range kind.Forms() {
			if form.Name == filling.Variant {
				return filling.Region == "" || r.Definition.ColumnOf(kind, form) == ""
			}
		}
		return true
	})
}

// FromTweets reports whether the release could be checked against source tweets, or has been.
func (r Release) FromTweets() bool {
	listsTweets := func(kind collection.Kind) bool { return kind.Format == sample.Name || kind.Format == sample.SourceName }
	return len(r.Verdicts) > 0 || slices.ContainsFunc(r.Definition.Kinds, listsTweets)
}

// CorpusRows returns the corpus's regions, by their names in the reader's language.
func (r Release) CorpusRows() []render.CorpusRow {
	return byRegionName(r.Published, r.Corpus.Regions, func(row render.CorpusRow) string { return row.Region })
}

// LongestBar scales the corpus chart.
func (r Release) LongestBar() (most int64) {
	for _, row := range r.Corpus.Regions {
		most = max(most, r.Charted(row))
	}
	return most
}

// Charted returns a region's tweets or, in a release that gives none, its vocabulary's documents.
func (r Release) Charted(row render.CorpusRow) int64 {
	figure := row.Tweets
	if r.Corpus.Total.Tweets == nil {
		figure = row.Documents
	}
	if figure == nil {
		return 0
	}
	return *figure
}

// StructuredData describes the release to search engines.
func (r Release) StructuredData() (template.JS, error) {
	data, err := r.SchemaOrg()
	return template.JS(data), err // it holds no "<"
}
