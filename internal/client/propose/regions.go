package propose

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/release/collection"
)

const (
	regionMark = "{region}"
	numberMark = "{n}"
	shardMark  = "*"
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

// commonWords name folders that stand side by side without being regions.
var commonWords = []string{"data", "raw", "clean", "processed", "model", "models"}

func mayBeRegion(text string) bool {
	return collection.ValidateName("region", text) == nil && text[0] > '9' && !slices.Contains(commonWords, text)
}

// frames gives the words that fill each frame. A frame is a path with {region} for
// one of its words, or for a folder's whole name.
func frames(parts []part) map[string][]string {
	words := map[string][]string{}
	for _, p := range parts {
		stem, _ := split(p.path)
		candidates := slices.Concat(nameWord().FindAllString(stem, -1), strings.Split(path.Dir(p.path), "/"))
		slices.Sort(candidates)
		for _, w := range slices.Compact(candidates) {
			if mayBeRegion(w) {
				frame := anyEpoch(strings.TrimSuffix(withRegion(p.path, w), ".gz"))
				words[frame] = append(words[frame], w)
			}
		}
	}
	return words
}

// withRegion marks a region's code once in each folder's name and in the file's.
func withRegion(file, code string) string {
	stem, ext := split(file)
	names := strings.Split(stem, "/")
	for i, name := range names {
		if found, start, end := (regions{strings.ToLower(code): code}).in(name); found != "" {
			names[i] = name[:start] + regionMark + name[end:]
		}
	}
	return strings.Join(names, "/") + ext
}

func isCountry(code string) bool {
	region, err := language.ParseRegion(code)
	return len(code) == 2 && err == nil && region.IsCountry() || strings.EqualFold(code, collection.All)
}

// isCode takes the codes of languages too, such as amh, es-MX and eng_Latn.
func isCode(w string) bool {
	_, err := language.Parse(w)
	return !isSplit(w) && (capitals().MatchString(w) || isCountry(w) || err == nil)
}

func isCountryInCapitals(w string) bool {
	return capitals().MatchString(w) && isCountry(w) && w != collection.All
}

// likeness scores a frame's words as regions: countries in capitals count most,
// then other codes, then any words that alternate, unless they do so with splits.
func likeness(words []string) (score int) {
	amongSplits := slices.ContainsFunc(words, isSplit)
	for _, w := range words {
		switch {
		case isCountryInCapitals(w):
			score += 100
		case len(words) == 1 || amongSplits:
		case isCode(w):
			score += 10
		default:
			score++
		}
	}
	return score
}

// findRegions sets each part's region, and returns the codes with ALL last.
func findRegions(parts []part) []string {
	codes := likelyRegions(parts)
	used := map[string]bool{}
	for i, p := range parts {
		stem, _ := split(p.path)
		code, _, _ := codes.in(stem)
		if code != "" && (code != collection.All || !p.format.Habits.ServesAll) {
			parts[i].region = code
			used[code] = true
		}
	}
	return slices.SortedFunc(maps.Keys(used), func(a, b string) int {
		last := map[string]int{collection.All: 1}
		return cmp.Or(last[a]-last[b], cmp.Compare(a, b))
	})
}

// likelyRegions takes the words of the likeliest frame, and then of each frame that shares one.
func likelyRegions(parts []part) regions {
	words := frames(parts)
	scores := map[string]int{}
	for frame := range words {
		scores[frame] = likeness(words[frame])
	}
	depth := func(frame string) int {
		return strings.Count(frame[:max(0, strings.LastIndex(frame, regionMark))], "/")
	}
	order := slices.SortedFunc(maps.Keys(words), func(a, b string) int {
		return cmp.Or(scores[b]-scores[a], depth(b)-depth(a), cmp.Compare(a, b))
	})
	if len(order) == 0 || scores[order[0]] == 0 {
		return nil
	}
	// Where most regions are codes, a word such as notes is not one of them.
	best := words[order[0]]
	coded := 2*len(slices.DeleteFunc(slices.Clone(best), isCode)) < len(best)
	codes := regions{}
	for i, frame := range order {
		if i > 0 && !slices.ContainsFunc(words[frame], func(w string) bool { return codes.find(w) != "" }) {
			continue
		}
		for _, w := range words[frame] {
			if isCode(w) || !coded && !isSplit(w) {
				codes.add(w)
			}
		}
		if !coded {
			codes.addPhrases(parts, frame)
		}
	}
	// Users type these codes, so they keep their spelling: es is a language, and ES a country.
	loadedByName := slices.ContainsFunc(parts, func(p part) bool { return isLoadedByName(p.format) })
	if !loadedByName || slices.ContainsFunc(best, isCountryInCapitals) {
		codes.capitalizeCountries()
	}
	return codes
}

// regions holds codes by their lower case.
type regions map[string]string

func (r regions) find(text string) string { return r[strings.ToLower(text)] }

func (r regions) add(code string) { r[strings.ToLower(code)] = cmp.Or(r.find(code), code) }

func (r regions) capitalizeCountries() {
	for key, code := range r {
		if isCountry(code) {
			r[key] = strings.ToUpper(code)
		}
	}
}

// addPhrases adds the regions of several words, such as new-england, that fill a frame.
func (r regions) addPhrases(parts []part, frame string) {
	before, after, _ := strings.Cut(frame, regionMark)
	for _, p := range parts {
		phrase, starts := strings.CutPrefix(strings.TrimSuffix(p.path, ".gz"), before)
		phrase, ends := strings.CutSuffix(phrase, after)
		if !starts || !ends || strings.Contains(phrase, ".") || !mayBeRegion(phrase) {
			continue
		}
		known, _, _ := r.in(phrase)
		if known == "" && !slices.ContainsFunc(nameWord().FindAllString(phrase, -1), isSplit) {
			r.add(phrase)
		}
	}
}

// in finds a region in some text: the longest, and of those one in the code's own letter case.
func (r regions) in(text string) (code string, start, end int) {
	const longest = 4 // words
	words := nameWord().FindAllStringIndex(text, -1)
	for i, first := range words {
		for _, last := range words[i:min(i+longest, len(words))] {
			phrase := text[first[0]:last[1]]
			if found := r.find(phrase); len(found) > len(code) || found == phrase && len(found) == len(code) {
				code, start, end = found, first[0], last[1]
			}
		}
	}
	return code, start, end
}
