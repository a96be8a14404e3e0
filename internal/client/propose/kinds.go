package propose

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/opaque"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A series is the files whose names differ only in the region.
type series struct {
	dir, name string // with {region} and {n}
	format    collection.Format
	regions   []string // or only "" for a shared file
}

var (
	number = lazy.Regexp(`\d+`)
	epoch  = lazy.Regexp(`(?i)(epochs?[-_]?)\d+`)
)

func anyEpoch(name string) string { return epoch().ReplaceAllString(name, "${1}"+numberMark) }

func seriesOf(files []file) []*series {
	var single []*series
	for _, f := range files {
		s := &series{withRegion(path.Dir(f.path), f.region), f.name(), f.format, []string{f.region}}
		if f.region != "" {
			_, start, end := regions{strings.ToLower(f.region): f.region}.in(s.name)
			s.name = s.name[:start] + regionMark + s.name[end:]
		}
		single = append(single, s)
	}
	// Epochs differ between regions and releases, unless a region has a file for each of several.
	var all []*series
	for _, group := range groupBy(single, func(s *series) string { return cellKey(anyEpoch(s.name)) }) {
		if len(groupBy(group, func(s *series) string { return s.regions[0] })) == len(group) {
			for _, s := range group {
				s.name = anyEpoch(s.name)
			}
		}
		for _, same := range groupBy(group, func(s *series) string { return cellKey(s.name) }) {
			all = append(all, merge(same))
		}
	}
	return all
}

// cellKey gives one text for the spellings of a name that fill one cell.
func cellKey(name string) string { return strings.TrimSuffix(strings.ToLower(name), ".gz") }

func merge(same []*series) *series {
	merged := same[0]
	for _, s := range same[1:] {
		merged.regions = append(merged.regions, s.regions...)
		if len(s.name) > len(merged.name) { // with .gz, the path matches both spellings
			merged.name = s.name
		}
		if merged.format == opaque.Name {
			merged.format = s.format
		}
	}
	slices.Sort(merged.regions)
	return merged
}

// groupBy keeps the order in which keys first appear.
func groupBy(list []*series, key func(*series) string) (groups [][]*series) {
	places := map[string]int{}
	for _, s := range list {
		if _, ok := places[key(s)]; !ok {
			places[key(s)], groups = len(groups), append(groups, nil)
		}
		groups[places[key(s)]] = append(groups[places[key(s)]], s)
	}
	return groups
}

func (s *series) path() string {
	if full := path.Join(s.dir, s.name); collection.ValidatePath(full) == nil {
		return full
	}
	return s.name
}

func (s *series) words() []string {
	stem, _ := split(s.name)
	return word().FindAllString(strings.ToLower(strings.NewReplacer(regionMark, " ", numberMark, " ").Replace(stem)), -1)
}

// kindsOf makes variants of the series that share a format, a folder, an extension and their regions.
func kindsOf(all []*series, codes []string) (kinds []collection.Kind) {
	taken := names{}
	for _, group := range groupBy(all, func(s *series) string {
		_, ext := split(s.name)
		if s.regions[0] == "" {
			return s.name
		}
		return fmt.Sprint(s.format, "/", s.dir, "/", ext, s.regions)
	}) {
		first := group[0]
		common := slices.DeleteFunc(first.words(), func(w string) bool {
			return slices.ContainsFunc(group, func(s *series) bool { return !slices.Contains(s.words(), w) })
		})
		kind := collection.Kind{Name: taken.claim(first.kindNames(common)...), Format: first.format, Optional: first.format == card.Name}
		if _, hasDim := first.dimension(); len(group) > 1 || hasDim {
			kind.Variants = variantsOf(kind.Name, group, common)
		} else {
			kind.Path = first.path()
		}
		if first.regions[0] != "" {
			limitRegions(&kind, first.regions, codes)
			if kind.Variants == nil {
				kind.Column = kind.Name
			}
		}
		kinds = append(kinds, kind)
	}
	return kinds
}

// limitRegions lists the regions that a kind has or those that it lacks, whichever are fewer.
func limitRegions(kind *collection.Kind, own, all []string) {
	lacking := slices.DeleteFunc(slices.Clone(all), func(code string) bool { return slices.Contains(own, code) })
	switch {
	case kind.Optional:
	case len(lacking) < len(own):
		kind.Except = lacking
	default:
		kind.Regions = own
	}
}

// kindNames returns the names that the series' kind could take, best first.
func (s *series) kindNames(common []string) []string {
	_, ext := split(s.name)
	own := cmp.Or(slug(strings.Join(common, " ")), slug(strings.ReplaceAll(path.Base(s.dir), regionMark, "")), slug(ext), "file")
	if s.format == opaque.Name {
		return []string{own, slug(own + ext)}
	}
	return []string{string(s.format), slug(string(s.format) + " " + own)}
}

var dimensionWord = lazy.Regexp(`^(?:(\d+)d(?:im)?|d(?:im)?(\d+))$`)

// dimension returns the one that the name of some word vectors gives, as in MX-32d.vec.
func (s *series) dimension() (string, bool) {
	for _, w := range s.words() {
		if dimensionWord().MatchString(w) && (s.format == fasttext.BinName || s.format == fasttext.VecName) {
			return number().FindString(w), true
		}
	}
	return "", false
}

func variantsOf(kind string, group []*series, common []string) (variants []collection.Variant) {
	taken := names{}
	for _, s := range group {
		own := slices.DeleteFunc(s.words(), func(w string) bool { return slices.Contains(common, w) })
		options := []string{cmp.Or(slug(strings.Join(own, " ")), "base")}
		// A variant that is a number would promise a dimension.
		if strings.Trim(options[0], "0123456789") == "" {
			options[0] = "v" + options[0]
		}
		if dim, ok := s.dimension(); ok {
			options = slices.Insert(options, 0, dim)
		}
		variant := collection.Variant{Name: taken.claim(options...), Path: s.path()}
		if s.regions[0] != "" {
			variant.Column = kind + " " + variant.Name
		}
		variants = append(variants, variant)
	}
	return variants
}

// names hands out each name once.
type names map[string]int

// claim takes the first free option, or else the last with a number.
func (n names) claim(options ...string) string {
	for _, name := range options {
		if n[name]++; n[name] == 1 {
			return name
		}
	}
	last := options[len(options)-1]
	return n.claim(fmt.Sprintf("%s-%d", last, n[last]))
}
