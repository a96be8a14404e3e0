package web

import (
	"html/template"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/client/pull"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/render"
)

// A Release is a release's page.
type Release struct {
	render.Published
	Corpus   render.Corpus
	Mirrors  []api.ReleaseMirror
	Verdicts []verdict.Recorded
	Filter   pull.Filter // what the visitor has ticked
}

// Template implements Page.
func (Release) Template() string { return "release.html" }

// Grid lays the artifacts out, each linked to its page.
func (r Release) Grid() render.Resources {
	grid := render.ResourcesOf(r.Definition, r.Artifacts, func(a release.Artifact) string {
		if r.Withdrawal(a) != nil {
			return ""
		}
		return artifactURL(r.Collection, r.Release, a.Path)
	})
	// Where a region has neither a .bin nor a .vec, once is enough to say so.
	for _, row := range grid.Rows {
		for column, cells := range row.Cells {
			row.Cells[column] = slices.CompactFunc(cells, func(a, b render.Resource) bool { return a.State == render.Missing && b.State == render.Missing })
		}
	}
	return grid
}

// Others lists the artifacts that have no place in the grid.
func (r Release) Others() []release.Artifact {
	return slices.DeleteFunc(slices.Clone(r.Artifacts), func(a release.Artifact) bool {
		kind, _ := r.Definition.Kind(a.Kind)
		for _, form := range kind.Forms() {
			if form.Name == a.Variant {
				return a.Region != "" && r.Definition.ColumnOf(kind, form) != ""
			}
		}
		return false
	})
}

// Withdrawn lists the artifacts whose bytes are gone.
func (r Release) Withdrawn() []release.Artifact {
	return slices.DeleteFunc(slices.Clone(r.Artifacts), func(a release.Artifact) bool { return r.Withdrawal(a) == nil })
}

// MostTweets scales the corpus chart.
func (r Release) MostTweets() (most int64) {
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

// A Choice is a box to tick.
type Choice struct {
	Value  string
	Ticked bool
}

// Choices are the regions, kinds and variants that the release has files of.
type Choices struct{ Regions, Kinds, Variants []Choice }

// Choices lists the boxes, in the definition's order.
func (r Release) Choices() (c Choices) {
	offered := r.Offered()
	add := func(boxes *[]Choice, value string, ticked []string, of func(release.Artifact) string) {
		box := Choice{value, slices.ContainsFunc(ticked, func(t string) bool { return strings.EqualFold(t, value) })}
		if !slices.Contains(*boxes, box) && slices.ContainsFunc(offered, func(a release.Artifact) bool { return of(a) == value }) {
			*boxes = append(*boxes, box)
		}
	}
	for _, region := range r.Definition.Regions {
		add(&c.Regions, region.Code, r.Filter.Regions, func(a release.Artifact) string { return a.Region })
	}
	for _, kind := range r.Definition.Kinds {
		add(&c.Kinds, kind.Name, r.Filter.Kinds, func(a release.Artifact) string { return a.Kind })
		for _, variant := range kind.Variants {
			if r.Definition.ColumnOf(kind, variant) != "" {
				add(&c.Variants, variant.Name, r.Filter.Variants, func(a release.Artifact) string { return a.Variant })
			}
		}
	}
	return c
}

// A Selection is what the ticked boxes come to.
type Selection struct {
	Files    int
	Size     int64
	Commands []render.Snippet
}

// Selection picks the files as `acervo pull` would.
func (r Release) Selection() Selection {
	picked, err := r.Filter.Select(r.Manifest)
	offered := slices.DeleteFunc(slices.Clone(picked), func(a release.Artifact) bool { return r.Withdrawal(a) != nil })
	if err != nil || len(offered) == 0 {
		return Selection{}
	}
	return Selection{len(offered), release.TotalSize(offered), r.Fetches(picked, r.Filter.Flags())}
}
