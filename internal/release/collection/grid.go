package collection

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The marks of a kind's path.
const (
	regionMark = "{region}"
	numberMark = "{n}"
	shardMark  = "*"
	topFolder  = "./"
)

// A Shape says what fills a cell.
type Shape int

// The shapes.
const (
	OneFile Shape = iota
	Shards        // every file that fits a path with *
	Folder        // every file under a path that ends in /
)

func shapeOf(pattern string) Shape {
	switch {
	case strings.HasSuffix(pattern, "/"):
		return Folder
	case strings.Contains(pattern, shardMark):
		return Shards
	default:
		return OneFile
	}
}

// Shape returns the shape of the variant's cells.
func (v Variant) Shape() Shape { return shapeOf(v.Path) }

// A slot is a cell with the path that fills it. The path may still hold {n} or *.
type slot struct {
	Cell
	path     string
	optional bool
}

func (s slot) shape() Shape { return shapeOf(s.path) }

func (s slot) name() string { return fold(path.Base(s.path)) }

// prefix returns what every path in the cell starts with.
func (s slot) prefix() string {
	prefix, _, _ := strings.Cut(strings.TrimPrefix(s.path, topFolder), shardMark)
	return prefix
}

// home returns the deepest folder that holds all the cell's files, with its last slash, or "" for the top.
func (s slot) home() string {
	home, _ := path.Split(s.prefix())
	return home
}

// spellings adds the uncompressed form of a compressed file. Shards have only
// the one, or a shard that was unpacked beside itself would count twice.
func (s slot) spellings() []slot {
	if plain, ok := strings.CutSuffix(s.path, ".gz"); ok && s.shape() == OneFile {
		return []slot{s, {s.Cell, plain, s.optional}}
	}
	return []slot{s}
}

// fold hides letter case, and the way in which a file system spells accents.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

type index struct {
	hasColumns  bool
	slots       []slot // in the definition's order
	byCell      map[Cell]slot
	folders     map[string]bool // folded, with their last slash: every folder that a path names
	hiddenNames []string        // patterns for those that the paths have

	byPath, byName finder
}

func (c *Collection) grid() *index {
	c.indexOnce.Do(func() {
		c.index = &index{byCell: map[Cell]slot{}, folders: map[string]bool{}, byPath: newFinder(), byName: newFinder()}
		for _, kind := range c.Kinds {
			if slices.ContainsFunc(kind.Forms(), func(form Variant) bool { return form.Column != "" }) {
				c.index.hasColumns = true
			}
			for _, form := range kind.Forms() {
				c.index.hiddenNames = append(c.index.hiddenNames, hiddenNamesIn(form.Path)...)
				for _, s := range c.slotsOf(kind, form) {
					c.index.add(s, nameTells(form))
				}
			}
		}
	})
	return c.index
}

// nameTells reports whether a file's name may be enough to give it to one of the form's cells.
// Names such as README.md and *.txt are too common for that, and a hidden path must be given whole.
func nameTells(form Variant) bool {
	if IsHidden(form.Path) {
		return false
	}
	folder, name := path.Split(form.Path)
	if form.Shape() == OneFile {
		return form.Path != Readme
	}
	return strings.Contains(name, regionMark) && !strings.Contains(folder, shardMark)
}

func (c *Collection) slotsOf(kind Kind, form Variant) (slots []slot) {
	if !strings.Contains(form.Path, regionMark) {
		return []slot{{Cell{"", kind.Name, form.Name}, form.Path, kind.Optional}}
	}
	for _, region := range c.Regions {
		if kind.covers(region.Code) {
			filled := strings.ReplaceAll(form.Path, regionMark, region.Code)
			slots = append(slots, slot{Cell{region.Code, kind.Name, form.Name}, filled, kind.Optional})
		}
	}
	return slots
}

func (x *index) add(s slot, nameTells bool) {
	x.slots = append(x.slots, s)
	x.byCell[s.Cell] = s
	for folder := fold(s.home()); folder != ""; {
		x.folders[folder] = true
		folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
	}
	for _, s := range s.spellings() {
		x.byPath.add(fold(s.path), s)
		if nameTells {
			x.byName.add(s.name(), s)
		}
	}
}

// PathOf returns the path of the file that fills a cell, with 1 for any number,
// or false if the grid has no such cell. For shards it is their pattern, and for
// a folder it ends in a slash.
func (c *Collection) PathOf(cell Cell) (string, bool) {
	s, ok := c.grid().byCell[cell]
	return strings.ReplaceAll(s.path, numberMark, "1"), ok
}

// ShapeOf says what fills a cell.
func (c *Collection) ShapeOf(cell Cell) Shape { return c.grid().byCell[cell].shape() }

// PlaceOf returns a file's path within its cell, such as config.json for
// models/DZ/config.json. It is "" if the cell is of one file.
func (c *Collection) PlaceOf(cell Cell, releasePath string) string {
	s := c.grid().byCell[cell]
	if s.shape() == OneFile {
		return ""
	}
	return strings.TrimPrefix(releasePath, s.home())
}

// HasFolder reports whether the definition's paths name a folder, in any letter case.
func (c *Collection) HasFolder(folder string) bool { return c.grid().folders[fold(folder)+"/"] }

// Required lists the cells that a whole release fills, by kind, variant and region.
func (c *Collection) Required() (cells []Cell) {
	for _, s := range c.grid().slots {
		if !s.optional {
			cells = append(cells, s.Cell)
		}
	}
	return cells
}

// Expects reports whether a release that leaves the cell empty is missing it.
func (c *Collection) Expects(cell Cell) bool {
	s, ok := c.grid().byCell[cell]
	return ok && !s.optional
}
