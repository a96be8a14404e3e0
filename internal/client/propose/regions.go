package propose

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/format/wordpiece"
	"github.com/ingeotec/acervo/internal/release/collection"
)

const (
	regionMark = "{region}"
	numberMark = "{n}"
)

var (
	nameWord  = lazy.Regexp(`[\pL\pN]+`)
	extension = lazy.Regexp(`(?i)(\.card)?\.[a-z0-9]+(\.(gz|zst|bz2|xz))?$`)
	capitals  = lazy.Regexp(`^[A-Z]{2,3}$`)
)

// split parts a file's name from its extension, which may have several parts.
func split(name string) (stem, ext string) {
	ext = extension().FindString(name)
	return strings.TrimSuffix(name, ext), ext
}

// A frame is the path of a file around one word of its name.
type frame struct{ dir, before, after string }

// frames gives the words that fill each frame, which may be regions.
func frames(files []file) map[frame][]string {
	words := map[frame][]string{}
	for _, f := range files {
		stem, ext := split(f.name())
		for _, at := range nameWord().FindAllStringIndex(stem, -1) {
			if w := stem[at[0]:at[1]]; w[0] > '9' && collection.ValidateName("region", w) == nil {
				around := frame{withRegion(path.Dir(f.path), w), anyEpoch(stem[:at[0]]), anyEpoch(stem[at[1]:]) + strings.TrimSuffix(ext, ".gz")}
				words[around] = append(words[around], w)
			}
		}
	}
	return words
}

// withRegion marks the folders that are named for a region.
func withRegion(dir, code string) string {
	names := strings.Split(dir, "/")
	for i, name := range names {
		if code != "" && strings.EqualFold(name, code) {
			names[i] = regionMark
		}
	}
	return strings.Join(names, "/")
}

func isCountry(code string) bool {
	region, err := language.ParseRegion(code)
	return len(code) == 2 && err == nil && region.IsCountry() || strings.EqualFold(code, collection.All)
}

func isCode(w string) bool { return capitals().MatchString(w) || isCountry(w) }

// likeness scores a frame's words as regions, against splits such as train and
// test: codes in capitals count most, then countries, then any words that alternate.
func likeness(words []string) (score int) {
	for _, w := range words {
		switch {
		case capitals().MatchString(w) && isCountry(w) && w != collection.All:
			score += 100
		case len(words) == 1:
		case isCode(w):
			score += 10
		default:
			score++
		}
	}
	return score
}

// findRegions sets each file's region, and returns the codes with ALL last.
// It takes the words of the likeliest frame, and then of each frame that shares one.
func findRegions(files []file) []string {
	words := frames(files)
	order := slices.SortedFunc(maps.Keys(words), func(a, b frame) int {
		return cmp.Or(likeness(words[b])-likeness(words[a]), cmp.Compare(a.dir, b.dir), cmp.Compare(a.before, b.before), cmp.Compare(a.after, b.after))
	})
	if len(order) == 0 || likeness(words[order[0]]) == 0 {
		return nil
	}
	codes := regions{}
	// Where most regions are codes, a word such as notes is not one of them.
	best := words[order[0]]
	coded := 2*len(slices.DeleteFunc(slices.Clone(best), isCode)) < len(best)
	for i, around := range order {
		if i > 0 && !slices.ContainsFunc(words[around], func(w string) bool { return codes.find(w) != "" }) {
			continue
		}
		for _, w := range words[around] {
			if !coded || isCode(w) {
				codes.add(w)
			}
		}
		if !coded {
			codes.addPhrases(files, around)
		}
	}
	used := map[string]bool{}
	for i, f := range files {
		// A vocabulary of all regions serves each one's model.
		if code, _, _ := codes.in(f.name()); code != collection.All || f.format != wordpiece.Name {
			files[i].region = code
		}
		used[files[i].region] = true
	}
	delete(used, "")
	return slices.SortedFunc(maps.Keys(used), func(a, b string) int {
		last := map[string]int{collection.All: 1}
		return cmp.Or(last[a]-last[b], cmp.Compare(a, b))
	})
}

// regions holds codes by their lower case.
type regions map[string]string

func (r regions) find(text string) string { return r[strings.ToLower(text)] }

func (r regions) add(code string) {
	if isCountry(code) {
		code = strings.ToUpper(code)
	}
	r[strings.ToLower(code)] = cmp.Or(r.find(code), code)
}

// addPhrases adds the regions of several words, such as new-england, that fill a frame.
func (r regions) addPhrases(files []file, around frame) {
	for _, f := range files {
		phrase, starts := strings.CutPrefix(strings.TrimSuffix(f.name(), ".gz"), around.before)
		phrase, ends := strings.CutSuffix(phrase, around.after)
		if known, _, _ := r.in(f.name()); starts && ends && known == "" && withRegion(path.Dir(f.path), phrase) == around.dir &&
			!strings.Contains(phrase, ".") && collection.ValidateName("region", phrase) == nil {
			r.add(phrase)
		}
	}
}

// in finds the region in a file's name: the longest, and of those one in the code's own letter case.
func (r regions) in(name string) (code string, start, end int) {
	const longest = 4 // words
	stem, _ := split(name)
	words := nameWord().FindAllStringIndex(stem, -1)
	for i, first := range words {
		for _, last := range words[i:min(i+longest, len(words))] {
			text := stem[first[0]:last[1]]
			if found := r.find(text); len(found) > len(code) || found == text && len(found) == len(code) {
				code, start, end = found, first[0], last[1]
			}
		}
	}
	return code, start, end
}
