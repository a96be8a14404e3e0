package web

import (
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render"
)

// A Grid is a release's files by region, in the reader's language.
type Grid struct {
	render.Resources
	Headings map[string]string // by column
	Legend   []LegendEntry
}

// A LegendEntry explains a kind, and says where the grid has it.
type LegendEntry struct {
	collection.KindText
	Headings []string
}

// Grid lays the artifacts out, each linked to its page.
func (r Release) Grid() Grid {
	link := func(filling release.Filling) string { return artifactURL(r.Collection, r.Release, filling.Path) }
	grid := Grid{Resources: render.ResourcesOf(r.Definition, r.Artifacts, link), Headings: map[string]string{}}

	labels := map[string]string{}
	for _, kind := range r.Definition.Kinds {
		entry := LegendEntry{KindText: r.KindText(kind.Name)}
		labels[kind.Name] = entry.Link
		for _, form := range kind.Forms() {
			if column := r.Definition.ColumnOf(kind, form); column != "" {
				grid.Headings[column] = heading(entry.KindText, form)
				entry.Headings = append(entry.Headings, grid.Headings[column])
			}
		}
		if len(entry.Headings) > 0 && entry.Description != "" {
			grid.Legend = append(grid.Legend, entry)
		}
	}

	reasons := r.withdrawnCells()
	grid.Rows = byRegionName(r.Published, grid.Rows, func(row render.ResourceRow) string { return row.Region })
	for _, row := range grid.Rows {
		for column, cells := range row.Cells {
			for i, cell := range cells {
				cells[i].Label = labels[cell.Kind]
				if url, ok := reasons[cell.Cell]; ok {
					cells[i].State, cells[i].URL = render.Withdrawn, url
				}
			}
			// Where a column has several kinds and the region has none of them, once is enough to say so.
			row.Cells[column] = slices.CompactFunc(cells, func(a, b render.Resource) bool {
				return a.State == render.Missing && b.State == render.Missing
			})
		}
	}
	return grid
}

// HasPooled reports whether the grid has the region that pools the rest.
func (r Release) HasPooled() bool {
	_, ok := r.Definition.Region(collection.All)
	return ok
}

func heading(kind collection.KindText, form collection.Variant) string {
	switch {
	case form.Column == "":
		return strings.TrimSpace(kind.Title + " " + form.Name)
	case form.Name == "":
		return kind.Column
	default:
		return form.Column
	}
}

// withdrawnCells gives, for each cell that a withdrawal emptied, the page that says why.
func (r Release) withdrawnCells() map[collection.Cell]string {
	pages := map[collection.Cell]string{}
	for _, lost := range r.Lost {
		pages[lost.Cell] = artifactURL(r.Collection, lost.From, lost.Path)
	}
	for _, file := range r.Standing().Withdrawn {
		pages[file.Cell] = artifactURL(r.Collection, r.Release, file.Path)
	}
	return pages
}
