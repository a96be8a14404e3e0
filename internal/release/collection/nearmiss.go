package collection

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

var (
	separators = regexp.MustCompile(`[-_. ]+`)
	copyMarks  = regexp.MustCompile(` ?\(\d+\)|[-_ ]+(copy|copia)\b`)
	// shardNumber matches the last number in a name, or a pair such as 00001-of-00004.
	shardNumber = regexp.MustCompile(`\d+([-_]of[-_]\d+)?([^\d/]*)$`)
)

// NearMiss returns the cell that a file which fills none was probably meant
// for. The name must give that cell's region, and be one slip away from its
// name: other separators, a mark left by copying, or one wrong letter. For an
// optional cell, which may well be empty, the extension must be right.
func (c *Collection) NearMiss(fileName string) (Cell, bool) {
	name := copyMarks.ReplaceAllString(fold(fileName), "")
	best, bestDistance := Cell{}, 2
	named := c.regionsNamedIn(name)
	for _, s := range c.grid().slots {
		if !named[s.Region] || s.shape() != OneFile {
			continue
		}
		for _, s := range s.spellings() {
			given, wanted := name, s.name()
			if strings.Contains(wanted, numberMark) {
				given, wanted = number.ReplaceAllString(given, "1"), number.ReplaceAllString(wanted, "1")
			} else if digits(given) != digits(wanted) {
				continue // another number is another variant, not a slip: MX-64d is not MX-16d
			}
			distance := slips(given, wanted)
			if distance < bestDistance && (!s.optional || path.Ext(given) == path.Ext(wanted)) {
				best, bestDistance = s.Cell, distance
			}
		}
	}
	return best, bestDistance < 2
}

// NearMissOfMany is NearMiss for the cells that are shards or folders. It takes
// a path with slashes, from the top of the folder that holds the collection.
func (c *Collection) NearMissOfMany(file string) (Cell, bool) {
	file = copyMarks.ReplaceAllString(fold(file), "")
	named := c.regionsNamedIn(file)
	folders := strings.SplitAfter(file, "/")
	folders = folders[:len(folders)-1]
	unnumbered := shardNumber.ReplaceAllString(file, "$2")

	best, bestDistance := Cell{}, 2
	for _, s := range c.grid().slots {
		if !named[s.Region] || s.shape() == OneFile {
			continue
		}
		given, wanted := unnumbered, strings.ReplaceAll(fold(s.path), shardMark, "")
		if s.shape() == Folder {
			given = strings.Join(folders[:min(len(folders), strings.Count(wanted, "/"))], "")
		}
		if given == "" || digits(given) != digits(wanted) {
			continue
		}
		if distance := slips(given, wanted); distance < bestDistance {
			best, bestDistance = s.Cell, distance
		}
	}
	return best, bestDistance < 2
}

// slips counts the letters by which two names differ, whatever their separators.
func slips(given, wanted string) int {
	return levenshtein.ComputeDistance(separators.ReplaceAllString(given, ""), separators.ReplaceAllString(wanted, ""))
}

// regionsNamedIn says for each code whether a name or path gives it. Shared cells have the code "".
func (c *Collection) regionsNamedIn(name string) map[string]bool {
	dashed := "-" + separators.ReplaceAllString(strings.ReplaceAll(name, "/", "-"), "-") + "-"
	named := map[string]bool{"": true}
	for _, region := range c.Regions {
		named[region.Code] = namesRegion(dashed, region.Code)
	}
	return named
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
