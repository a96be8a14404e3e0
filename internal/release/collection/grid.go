package collection

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

const (
	regionMark = "{region}"
	numberMark = "{n}"
)

// A slot is a cell with the path that fills it. The path may still hold {n}.
type slot struct {
	Cell
	path     string
	optional bool
}

type index struct {
	hasColumns bool
	slots      []slot // in the definition's order
	byCell     map[Cell]slot
	byName     map[string]slot // by folded file name, which may hold {n}
	// wildcards says, for names with their numbers blanked, which of the numbers may be {n}.
	wildcards map[string][][]bool
}

func (c *Collection) grid() *index {
	c.indexOnce.Do(func() {
		c.index = &index{byCell: map[Cell]slot{}, byName: map[string]slot{}, wildcards: map[string][][]bool{}}
		for _, kind := range c.Kinds {
			if slices.ContainsFunc(kind.Forms(), func(form Variant) bool { return form.Column != "" }) {
				c.index.hasColumns = true
			}
			for _, s := range c.slotsOf(kind) {
				c.index.add(s)
			}
		}
	})
	return c.index
}

func (c *Collection) slotsOf(kind Kind) (slots []slot) {
	for _, form := range kind.Forms() {
		if !strings.Contains(form.Path, regionMark) {
			slots = append(slots, slot{Cell{"", kind.Name, form.Name}, form.Path, kind.Optional})
			continue
		}
		for _, region := range c.Regions {
			if kind.covers(region.Code) {
				filled := strings.ReplaceAll(form.Path, regionMark, region.Code)
				slots = append(slots, slot{Cell{region.Code, kind.Name, form.Name}, filled, kind.Optional})
			}
		}
	}
	return slots
}

// number matches a number in a file's name, or the mark for one.
var number = regexp.MustCompile(`\d+|\{n\}`)

func (x *index) add(s slot) {
	x.slots = append(x.slots, s)
	x.byCell[s.Cell] = s
	for _, s := range s.spellings() {
		name := s.name()
		if x.byName[name] = s; !strings.Contains(name, numberMark) {
			continue
		}
		var wild []bool
		for _, n := range number.FindAllString(name, -1) {
			wild = append(wild, n == numberMark)
		}
		blank := number.ReplaceAllString(name, numberMark)
		if !slices.ContainsFunc(x.wildcards[blank], func(known []bool) bool { return slices.Equal(known, wild) }) {
			x.wildcards[blank] = append(x.wildcards[blank], wild)
		}
	}
}

// spellings adds the uncompressed form of a compressed file.
func (s slot) spellings() []slot {
	if plain, ok := strings.CutSuffix(s.path, ".gz"); ok {
		return []slot{s, {s.Cell, plain, s.optional}}
	}
	return []slot{s}
}

func (s slot) name() string { return fold(path.Base(s.path)) }

// fold hides letter case, and the way in which a file system spells accents.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Match returns the cell that a file of this name fills, in any letter case,
// and the file's path in a release.
func (c *Collection) Match(fileName string) (cell Cell, releasePath string, ok bool) {
	name, x := fold(fileName), c.grid()
	if strings.Contains(name, numberMark) {
		return Cell{}, "", false
	}
	if s, ok := x.byName[name]; ok {
		return s.Cell, s.path, true
	}
	for _, wild := range x.wildcards[number.ReplaceAllString(name, numberMark)] {
		var numbers []string
		marked := number.ReplaceAllStringFunc(name, func(n string) string {
			isWild := wild[0]
			if wild = wild[1:]; !isWild {
				return n
			}
			numbers = append(numbers, n)
			return numberMark
		})
		if s, ok := x.byName[marked]; ok {
			for _, n := range numbers {
				s.path = strings.Replace(s.path, numberMark, n, 1)
			}
			return s.Cell, s.path, true
		}
	}
	return Cell{}, "", false
}

// PathOf returns the path of the file that fills a cell, with 1 for any
// number, or false if the grid has no such cell.
func (c *Collection) PathOf(cell Cell) (string, bool) {
	s, ok := c.grid().byCell[cell]
	return strings.ReplaceAll(s.path, numberMark, "1"), ok
}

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

var (
	separators = regexp.MustCompile(`[-_. ]+`)
	copyMarks  = regexp.MustCompile(` ?\(\d+\)|[-_ ]+(copy|copia)\b`)
)

// NearMiss returns the cell that a file which fills none was probably meant
// for. The name must give that cell's region, and be one slip away from its
// name: other separators, a mark left by copying, or one wrong letter. For an
// optional cell, which may well be empty, the extension must be right.
func (c *Collection) NearMiss(fileName string) (Cell, bool) {
	name := copyMarks.ReplaceAllString(fold(fileName), "")
	dashed := "-" + separators.ReplaceAllString(name, "-") + "-"
	best, bestDistance := Cell{}, 2
	named := map[string]bool{"": true}
	for _, region := range c.Regions {
		named[region.Code] = namesRegion(dashed, region.Code)
	}
	for _, s := range c.grid().slots {
		if !named[s.Region] {
			continue
		}
		for _, s := range s.spellings() {
			given, wanted := name, s.name()
			if strings.Contains(wanted, numberMark) {
				given, wanted = number.ReplaceAllString(given, "1"), number.ReplaceAllString(wanted, "1")
			} else if digits(given) != digits(wanted) {
				continue // another number is another variant, not a slip: MX-64d is not MX-16d
			}
			distance := levenshtein.ComputeDistance(separators.ReplaceAllString(given, ""), separators.ReplaceAllString(wanted, ""))
			if distance < bestDistance && (!s.optional || path.Ext(given) == path.Ext(wanted)) {
				best, bestDistance = s.Cell, distance
			}
		}
	}
	return best, bestDistance < 2
}

var dashes = strings.NewReplacer("_", "-", ".", "-")

// namesRegion reports whether words between dashes give the region's code,
// perhaps run together with a number, as in mx32d.
func namesRegion(dashed, code string) bool {
	return slices.ContainsFunc(strings.Split(dashed, "-"+dashes.Replace(strings.ToLower(code)))[1:], func(rest string) bool {
		return rest == "" || rest[0] == '-' || digits(rest[:1]) != ""
	})
}

func digits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}
