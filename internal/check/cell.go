package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Cell is the items that fill one cell: a file, some shards or a folder.
// Findings about the whole go in its Report, and those about one file in that file's.
type Cell struct {
	collection.Cell
	// Path is what findings call it: a lone file's path, the shards' pattern, or the folder with its last slash.
	Path  string
	Files []*Item // by path; never empty
	Fresh bool    // as in an Item
	Report

	format   *Format
	measures Measures
}

// cellsOf groups a source's artifacts, in the order of their first paths.
func cellsOf(source Source, fresh bool) []*Cell {
	var cells []*Cell
	byCell := map[collection.Cell]*Cell{}
	for _, it := range itemsOf(source, source.Artifacts(), fresh) {
		cell := byCell[it.Cell]
		if cell == nil {
			path := release.Files{it.Artifact}.Path(source.Collection())
			cell = &Cell{Cell: it.Cell, Path: path, Fresh: fresh, format: it.format}
			byCell[it.Cell] = cell
			cells = append(cells, cell)
		}
		cell.Files = append(cell.Files, it)
	}
	return cells
}

func indexCells(cells []*Cell) map[collection.Cell]*Cell {
	index := make(map[collection.Cell]*Cell, len(cells))
	for _, cell := range cells {
		index[cell.Cell] = cell
	}
	return index
}

// predecessors returns the cells of base, each under the cell of source that would replace it.
// That is the same cell or, if the definition has renamed it, the one that has a file at the same path.
func predecessors(source, base Source) map[collection.Cell]*Cell {
	cells := cellsOf(base, false)
	before := indexCells(cells)
	now := release.CellsByPath(source.Artifacts())
	for _, old := range cells {
		for _, it := range old.Files {
			if cell, ok := now[it.Path]; ok && before[cell] == nil {
				before[cell] = old
			}
		}
	}
	return before
}

// mainFile returns the file that stands for the whole: the card if there is one, or else the first.
func (c *Cell) mainFile() *Item {
	return cmp.Or(c.File(c.format.Card), c.Files[0])
}

// File returns the item that has a place within the cell, such as "config.json", or nil.
func (c *Cell) File(place string) *Item {
	i, ok := slices.BinarySearchFunc(c.Files, place, func(it *Item, place string) int { return strings.Compare(it.Place, place) })
	if !ok {
		return nil
	}
	return c.Files[i]
}

// Measure records a figure behind what the gate says of the cell.
func (c *Cell) Measure(key string, share float64) {
	c.measures = append(c.measures, Measure{key, share})
}

// counterpart returns the item that stands where one of another cell's does, or nil.
func (c *Cell) counterpart(it *Item, of *Cell) *Item {
	if len(c.Files) == 1 && len(of.Files) == 1 {
		return c.Files[0]
	}
	return c.File(it.Place)
}

// sameFiles reports whether two cells hold the same bytes in the same places.
func sameFiles(ctx context.Context, a, b *Cell) (bool, error) {
	if len(a.Files) != len(b.Files) {
		return false, nil
	}
	for _, it := range a.Files {
		other := b.counterpart(it, a)
		if other == nil {
			return false, nil
		}
		if same, err := sameBytes(ctx, it, other); !same {
			return false, err
		}
	}
	return true, nil
}

// allFindings lists what was reported on the cell and on its files.
func (c *Cell) allFindings() []release.Finding {
	findings := c.findings(c.Path)
	for _, it := range c.Files {
		findings = append(findings, it.findings(it.Path)...)
	}
	return findings
}

// Fillings groups artifacts by cell, and gives each cell of many files its facts as a whole.
func (formats Formats) Fillings(c *collection.Collection, artifacts []release.Artifact) []release.Filling {
	fillings := release.Fillings(c, artifacts)
	for i, filling := range fillings {
		if total := formats.Of(c, filling.Cell).Total; total != nil && filling.Many() {
			fillings[i].Facts = total(filling.Files)
		}
	}
	return fillings
}
