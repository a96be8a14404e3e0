package pull

import (
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Filter picks artifacts, in any letter case. An empty list does not narrow.
type Filter struct{ Regions, Kinds, Variants []string }

func has(list []string, word string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(strings.TrimSpace(item), word) })
}

// Select returns the artifacts that pass, or a fault.Invalid if none can.
func (f Filter) Select(m *release.Manifest) ([]release.Artifact, error) {
	if err := f.validate(m.Definition); err != nil {
		return nil, err
	}
	picked := slices.DeleteFunc(slices.Clone(m.Artifacts), func(a release.Artifact) bool { return !f.passes(a.Cell) })
	if len(picked) == 0 {
		return nil, fault.Invalid.Errorf("no file of %s passes the filters; `acervo ls %[1]s` lists its files", m.Release)
	}
	return picked, nil
}

// passes lets a kind that was asked for by name through a filter on something
// that it does not have: a shared file has no region, a vocabulary no variant.
func (f Filter) passes(cell collection.Cell) bool {
	named := has(f.Kinds, cell.Kind)
	fits := func(list []string, value string) bool {
		return len(list) == 0 || has(list, value) || value == "" && named
	}
	return (named || len(f.Kinds) == 0) && fits(f.Regions, cell.Region) && fits(f.Variants, cell.Variant)
}

func (f Filter) validate(c *collection.Collection) error {
	var regions, kinds, variants []string
	for _, region := range c.Regions {
		regions = append(regions, region.Code)
	}
	for _, kind := range c.Kinds {
		kinds = append(kinds, kind.Name)
		for _, variant := range kind.Variants {
			if !has(variants, variant.Name) {
				variants = append(variants, variant.Name)
			}
		}
	}
	for _, flag := range []struct {
		name         string
		given, known []string
	}{{"region", f.Regions, regions}, {"kind", f.Kinds, kinds}, {"dim", f.Variants, variants}} {
		for _, word := range flag.given {
			if !has(flag.known, strings.TrimSpace(word)) {
				return fault.Invalid.Errorf("--%s %s: %s has %s", flag.name, word, c.Name, strings.Join(flag.known, ", "))
			}
		}
	}
	return nil
}

// FilterOf picks one region's cell.
func FilterOf(cell collection.Cell) Filter {
	return Filter{Regions: []string{cell.Region}, Kinds: []string{cell.Kind}, Variants: strings.Fields(cell.Variant)}
}

// Flags returns the arguments that give `acervo pull` this filter.
func (f Filter) Flags() (flags []string) {
	for i, list := range [][]string{f.Regions, f.Kinds, f.Variants} {
		if len(list) > 0 {
			flags = append(flags, []string{"--region", "--kind", "--dim"}[i], strings.Join(list, ","))
		}
	}
	return flags
}
