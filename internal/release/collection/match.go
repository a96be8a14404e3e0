package collection

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Match returns the cell that a file fills, in any letter case, and the file's
// path in a release. It takes a path with slashes, from the top of the folder
// that holds the collection.
//
// The file is tried where it lies; then without its first folders, for a path
// of the definition that has folders; and last by its name alone, if only one
// cell has that name. A hidden folder is never left out of the comparison.
func (c *Collection) Match(file string) (cell Cell, releasePath string, ok bool) {
	x := c.grid()
	for rest := file; ; {
		found, ok := x.byPath.find(rest)
		if ok && (rest == file || found.home() != "") && !isReserved(found.pathFor(rest)) {
			return found.Cell, found.pathFor(rest), true
		}
		first, below, _ := strings.Cut(rest, "/")
		if IsHidden(first) || !strings.Contains(below, "/") {
			break
		}
		rest = below
	}
	if IsHidden(file) {
		return Cell{}, "", false
	}
	name := path.Base(file)
	if found, ok := x.byName.find(name); ok {
		return found.Cell, found.pathFor(found.home() + name), true
	}
	return Cell{}, "", false
}

// pathFor spells a path that fits the slot as a release has it. Shards and the
// files of a folder keep their own names.
func (s slot) pathFor(file string) string {
	if s.shape() == OneFile {
		return s.path
	}
	home := s.home()
	parts := strings.SplitN(file, "/", strings.Count(home, "/")+1)
	return home + parts[len(parts)-1]
}

// A finder looks slots up by a pattern: their whole path, or its last part.
type finder struct {
	files map[string]entry // by pattern, which may hold {n}
	// wildcards says, for patterns with their numbers blanked, which of the numbers may be {n}.
	wildcards map[string][][]bool
	// groups has the shards and folders, by what their patterns start with, the narrowest first.
	groups map[string][]entry
}

type entry struct {
	slot
	pattern   string // folded
	contested bool   // another cell has the same pattern
}

func newFinder() finder {
	return finder{files: map[string]entry{}, wildcards: map[string][][]bool{}, groups: map[string][]entry{}}
}

// number matches a number in a file's name, or the mark for one.
var number = regexp.MustCompile(`\d+|\{n\}`)

func (f finder) add(pattern string, s slot) {
	if s.shape() != OneFile {
		f.addGroup(pattern, s)
		return
	}
	_, contested := f.files[pattern]
	f.files[pattern] = entry{s, pattern, contested}
	if !strings.Contains(pattern, numberMark) {
		return
	}
	var wild []bool
	for _, n := range number.FindAllString(pattern, -1) {
		wild = append(wild, n == numberMark)
	}
	blank := number.ReplaceAllString(pattern, numberMark)
	if !slices.ContainsFunc(f.wildcards[blank], func(known []bool) bool { return slices.Equal(known, wild) }) {
		f.wildcards[blank] = append(f.wildcards[blank], wild)
	}
}

func (f finder) addGroup(pattern string, s slot) {
	pattern = strings.TrimPrefix(pattern, topFolder)
	prefix, _, _ := strings.Cut(pattern, shardMark)
	i, contested := slices.BinarySearchFunc(f.groups[prefix], pattern, func(e entry, pattern string) int {
		return cmp.Or(len(pattern)-len(e.pattern), cmp.Compare(e.pattern, pattern))
	})
	if contested {
		f.groups[prefix][i].contested = true
		return
	}
	f.groups[prefix] = slices.Insert(f.groups[prefix], i, entry{slot: s, pattern: pattern})
}

// find returns the one slot that fits best, with the file's numbers in place of any {n}.
func (f finder) find(file string) (slot, bool) {
	file = fold(file)
	e, ok := f.findFile(file)
	if !ok {
		e, ok = f.findGroup(file)
	}
	return e.slot, ok && !e.contested
}

func (f finder) findFile(file string) (entry, bool) {
	if strings.Contains(file, numberMark) {
		return entry{}, false
	}
	if e, ok := f.files[file]; ok || len(f.wildcards) == 0 {
		return e, ok
	}
	for _, wild := range f.wildcards[number.ReplaceAllString(file, numberMark)] {
		var numbers []string
		marked := number.ReplaceAllStringFunc(file, func(n string) string {
			isWild := wild[0]
			wild = wild[1:]
			if !isWild {
				return n
			}
			numbers = append(numbers, n)
			return numberMark
		})
		if e, ok := f.files[marked]; ok {
			for _, n := range numbers {
				e.path = strings.Replace(e.path, numberMark, n, 1)
			}
			return e, true
		}
	}
	return entry{}, false
}

func (f finder) findGroup(file string) (entry, bool) {
	if len(f.groups) == 0 {
		return entry{}, false
	}
	for end := len(file); end >= 0; end-- {
		for _, e := range f.groups[file[:end]] {
			if (e.shape() == Folder || fitsShards(e.pattern, file)) && e.spellsDots(file) {
				return e, true
			}
		}
	}
	return entry{}, false
}

// onlyStars takes the meaning from all of path.Match's marks but *.
var onlyStars = strings.NewReplacer("[", `\[`, "?", `\?`)

func fitsShards(pattern, file string) bool {
	if !strings.HasSuffix(file, pattern[strings.LastIndex(pattern, shardMark)+1:]) {
		return false // far quicker, where thousands of patterns differ only in their ends
	}
	fits, _ := path.Match(onlyStars.Replace(pattern), file) // a path has no backslash, so this is well formed
	return fits
}
