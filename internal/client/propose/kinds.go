package propose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// kindsOf makes a kind of each dataset's splits. Of the rest, it makes variants of the
// series that share a format, a folder, an extension and their regions. Tables and
// whole folders are kinds of their own, since a kind's tables must have the same columns.
func kindsOf(all []*series, codes []string) (kinds []collection.Kind) {
	datasets := datasetKeys(all)
	groups := groupBy(all, func(s *series) string {
		_, ext := split(s.name)
		switch {
		case datasets[s] != "":
			return datasets[s]
		case s.isShared() || isLoadedByName(s.format):
			return s.path()
		default:
			return fmt.Sprint(s.format.Name, "/", s.dir, ext, s.regions)
		}
	})
	taken := names{}
	for _, group := range groups {
		kinds = append(kinds, kindOf(group, datasets[group[0]] != "", codes, taken))
	}
	return kinds
}

func kindOf(group []*series, areSplits bool, codes []string, taken names) collection.Kind {
	first := group[0]
	common := slices.DeleteFunc(first.words(), func(w string) bool {
		return areSplits && isSplit(w) || slices.ContainsFunc(group, func(s *series) bool { return !slices.Contains(s.words(), w) })
	})
	kind := collection.Kind{
		Name: taken.claim(first.kindNames(common)...), Format: first.format.Name,
		Optional: isCard(first.format) && first.path() != collection.Readme,
	}
	if areSplits {
		sortSplits(group)
	}
	if _, hasDimension := first.dimension(); len(group) > 1 || hasDimension || areSplits {
		kind.Variants = variantsOf(kind.Name, group, common, areSplits)
	} else {
		kind.Path = first.path()
	}
	if first.isShared() {
		return kind
	}
	if kind.Variants == nil {
		kind.Column = kind.Name
	}
	if !isCard(first.format) {
		limitRegions(&kind, group, codes)
	}
	return kind
}

// limitRegions lists the regions that a kind has or those that it lacks, whichever
// are fewer. The kind is optional if some region lacks only some of its variants.
func limitRegions(kind *collection.Kind, group []*series, all []string) {
	var own []string
	for _, s := range group {
		own = append(own, s.regions...)
	}
	slices.Sort(own)
	own = slices.Compact(own)
	kind.Optional = slices.ContainsFunc(group, func(s *series) bool { return len(s.regions) < len(own) })

	lacking := slices.DeleteFunc(slices.Clone(all), func(code string) bool { return slices.Contains(own, code) })
	if len(lacking) < len(own) {
		kind.Except = lacking
	} else {
		kind.Regions = own
	}
}

// kindNames returns the names that the series' kind could take, best first.
func (s *series) kindNames(common []string) []string {
	_, ext := split(s.name)
	own := cmp.Or(slug(strings.Join(common, " ")), s.folderName())
	format := string(s.format.Name)
	switch {
	case s.format.Table:
		own = cmp.Or(own, "data")
		return []string{own, slug(own + " " + format)}
	case s.format.Habits.Folder != nil:
		return []string{cmp.Or(own, "model")}
	case isUnread(s.format), s.isShared() && describesRelease(s.name):
		own = cmp.Or(own, slug(ext), "file")
		return []string{own, slug(own + ext)}
	default:
		return []string{format, slug(format + " " + cmp.Or(own, ext))}
	}
}

func describesRelease(name string) bool {
	stem, _ := split(strings.ToLower(name))
	return slices.Contains([]string{"readme", "license", "licence", "copying", "notice"}, stem)
}

var dimensionWord = lazy.Regexp(`^(?:(\d+)d(?:im)?|d(?:im)?(\d+))$`)

// dimension returns the one that the name of some word vectors gives, as in MX-32d.vec.
func (s *series) dimension() (string, bool) {
	for _, w := range s.words() {
		if dimensionWord().MatchString(w) && s.format.Habits.Dimensions {
			return number().FindString(w), true
		}
	}
	return "", false
}

func variantsOf(kind string, group []*series, common []string, areSplits bool) (variants []collection.Variant) {
	taken := names{}
	for _, s := range group {
		own := slices.DeleteFunc(s.words(), func(w string) bool { return slices.Contains(common, w) })
		options := []string{cmp.Or(slug(strings.Join(own, " ")), "base")}
		if areSplits && s.format.Table && len(own) <= 1 {
			options = []string{cmp.Or(s.split(), train), options[0]}
		}
		// A variant that is a number would promise a dimension.
		if strings.Trim(options[0], "0123456789") == "" {
			options[0] = "v" + options[0]
		}
		if dim, ok := s.dimension(); ok {
			options = slices.Insert(options, 0, dim)
		}
		variant := collection.Variant{Name: taken.claim(options...), Path: s.path()}
		if !s.isShared() {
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
