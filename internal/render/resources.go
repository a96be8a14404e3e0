package render

import (
	"cmp"
	"slices"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Resources is a release laid out as its grid: a row for each region, and the
// columns that the collection names.
type Resources struct {
	Columns []string      `json:"columns"`
	Rows    []ResourceRow `json:"rows"`
	// Shared takes the place of the rows in a collection that has no regions.
	Shared []Resource `json:"shared,omitempty"`

	regionHeading string
}

// A ResourceRow holds a region's cells by column. A column with no cell is one
// that the collection does not expect of the region.
type ResourceRow struct {
	Region string                `json:"region"`
	Name   string                `json:"name"`
	Cells  map[string][]Resource `json:"cells"`
}

// A Resource is one cell of the grid.
type Resource struct {
	collection.Cell
	State State    `json:"state"`
	Path  string   `json:"path,omitempty"`
	Size  int64    `json:"size,omitempty"`
	URL   string   `json:"url,omitempty"`
	Files []string `json:"files,omitempty"` // the paths of shards, or of a folder's files
	Label string   `json:"-"`
}

// A State says why a cell has a link, or has none.
type State string

// The states.
const (
	Present   State = "present"
	Missing   State = "missing"
	Withdrawn State = "withdrawn"
)

// ResourcesOf lays out artifacts. A cell whose link is empty is withdrawn.
func ResourcesOf(c *collection.Collection, artifacts []release.Artifact, link func(release.Filling) string) Resources {
	r := Resources{Columns: []string{}, Rows: []ResourceRow{}, regionHeading: cmp.Or(c.RegionHeading, "region")}
	filled := map[collection.Cell]release.Filling{}
	for _, filling := range release.Fillings(c, artifacts) {
		filled[filling.Cell] = filling
		if len(c.Regions) == 0 {
			shared := Resource{Cell: filling.Cell, Label: filling.Path}
			shared.fill(filling, link(filling))
			r.Shared = append(r.Shared, shared)
		}
	}
	for _, region := range c.Regions {
		row := ResourceRow{region.Code, region.Label(""), map[string][]Resource{}}
		for _, kind := range c.Kinds {
			for _, form := range kind.Forms() {
				column := c.ColumnOf(kind, form)
				if column == "" {
					continue
				}
				if !slices.Contains(r.Columns, column) {
					r.Columns = append(r.Columns, column)
				}
				cell := collection.Cell{Region: region.Code, Kind: kind.Name, Variant: form.Name}
				resource := Resource{Cell: cell, State: Missing, Label: cmp.Or(kind.Link, kind.Name)}
				if filling, ok := filled[cell]; ok {
					resource.fill(filling, link(filling))
				} else if !c.Expects(cell) {
					continue
				}
				row.Cells[column] = append(row.Cells[column], resource)
			}
		}
		r.Rows = append(r.Rows, row)
	}
	return r
}

func (r *Resource) fill(filling release.Filling, url string) {
	r.State, r.Path, r.Size, r.URL = Present, filling.Path, filling.Size, url
	if url == "" {
		r.State = Withdrawn
	}
	if filling.Many() {
		for _, a := range filling.Files {
			r.Files = append(r.Files, a.Path)
		}
	}
}

// Table returns the table of links. With no regions, it has a row for each cell.
func (r Resources) Table() Table {
	if len(r.Rows) == 0 {
		t := Table{Columns: []Column{{Heading: "kind"}, {Heading: "files"}}}
		for _, shared := range r.Shared {
			t.Rows = append(t.Rows, []Entry{Text(shared.String()), resourceEntry([]Resource{shared})})
		}
		return t
	}
	t := Table{Columns: []Column{{Heading: r.regionHeading}, {Heading: "code"}}}
	for _, heading := range r.Columns {
		t.Columns = append(t.Columns, Column{Heading: heading})
	}
	for _, row := range r.Rows {
		entries := []Entry{Text(row.Name), Text(row.Region)}
		for _, heading := range r.Columns {
			entries = append(entries, resourceEntry(row.Cells[heading]))
		}
		t.Rows = append(t.Rows, entries)
	}
	return t
}

func resourceEntry(cells []Resource) (entry Entry) {
	if len(cells) == 0 {
		return Text("-")
	}
	if !slices.ContainsFunc(cells, func(r Resource) bool { return r.State != Missing }) {
		return Text(string(Missing))
	}
	for _, r := range cells {
		switch {
		case r.State != Present:
			entry = append(entry, Span{Text: r.Label + " " + string(r.State)})
		case len(r.Files) > 1:
			entry = append(entry, Span{Text: r.Label + " (" + words.Count(len(r.Files), "file") + ")", URL: r.URL})
		default:
			entry = append(entry, Span{Text: r.Label, URL: r.URL})
		}
	}
	return entry
}
