package render

import (
	"cmp"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Resources is a release laid out as its grid: a row for each region, and the
// columns that the collection names.
type Resources struct {
	Columns []string      `json:"columns"`
	Rows    []ResourceRow `json:"rows"`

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
	State State  `json:"state"`
	Path  string `json:"path,omitempty"`
	Size  int64  `json:"size,omitempty"`
	URL   string `json:"url,omitempty"`
	Label string `json:"-"`
}

// A State says why a cell has a link, or has none.
type State string

// The states.
const (
	Present   State = "present"
	Missing   State = "missing"
	Withdrawn State = "withdrawn"
)

// ResourcesOf lays out artifacts. An artifact whose link is empty is withdrawn.
func ResourcesOf(c *collection.Collection, artifacts []release.Artifact, link func(release.Artifact) string) Resources {
	r := Resources{Columns: []string{}, regionHeading: cmp.Or(c.RegionHeading, "region")}
	filled := release.ByCell(artifacts)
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
				if a, ok := filled[cell]; ok {
					resource.State, resource.Path, resource.Size, resource.URL = Present, a.Path, a.Size, link(a)
					if resource.URL == "" {
						resource.State = Withdrawn
					}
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

// Table returns the table of links.
func (r Resources) Table() Table {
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
		if r.State == Present {
			entry = append(entry, Span{Text: r.Label, URL: r.URL})
		} else {
			entry = append(entry, Span{Text: r.Label + " " + string(r.State)})
		}
	}
	return entry
}
