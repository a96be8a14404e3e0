package pull

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Filter picks the artifacts that pass all its lists. An empty list does not narrow.
type Filter struct {
	Regions, Kinds, Variants []string // in any letter case
	Paths                    []string // of files or folders, or patterns, as release.MatchPath takes them
}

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
	if len(f.Paths) == 0 {
		return picked, nil
	}
	return f.atPaths(m, picked)
}

// atPaths narrows artifacts to the filter's paths. Each must name something, or a slip would go unseen.
func (f Filter) atPaths(m *release.Manifest, artifacts []release.Artifact) ([]release.Artifact, error) {
	named := map[string]bool{}
	for _, pattern := range f.Paths {
		found := matching(artifacts, filepath.ToSlash(pattern))
		switch {
		case len(found) > 0, slices.Contains(m.OwnFiles(), pattern):
		case len(matching(m.Artifacts, filepath.ToSlash(pattern))) > 0:
			return nil, fault.Invalid.Errorf("%s does not pass the other filters; leave them out, or leave it out", pattern)
		default:
			return nil, m.NoFile(pattern)
		}
		for _, a := range found {
			named[a.Path] = true
		}
	}
	return slices.DeleteFunc(artifacts, func(a release.Artifact) bool { return !named[a.Path] }), nil
}

// matching returns the artifact that has a path, or else those that it names as a pattern.
func matching(artifacts []release.Artifact, pattern string) (found []release.Artifact) {
	if a, ok := release.Find(artifacts, path.Clean(pattern)); ok {
		return []release.Artifact{a}
	}
	for _, a := range artifacts {
		if release.MatchPath(pattern, a.Path) {
			found = append(found, a)
		}
	}
	return found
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
	}{{"region", f.Regions, regions}, {"kind", f.Kinds, kinds}, {f.variantFlag(), f.Variants, variants}} {
		for _, word := range flag.given {
			if len(flag.known) == 0 {
				return fault.Invalid.Errorf("--%s %s: %s has none to choose from; leave the flag out", flag.name, word, c.Name)
			}
			if !has(flag.known, strings.TrimSpace(word)) {
				return fault.Invalid.Errorf("--%s %s: %s has %s", flag.name, word, c.Name, strings.Join(flag.known, ", "))
			}
		}
	}
	return nil
}

// FilterOf picks one cell.
func FilterOf(cell collection.Cell) Filter {
	return Filter{Regions: strings.Fields(cell.Region), Kinds: []string{cell.Kind}, Variants: strings.Fields(cell.Variant)}
}

// variantFlag returns the name of the flag that reads best: --dim 32, but --variant train.
func (f Filter) variantFlag() string {
	if strings.Trim(strings.Join(f.Variants, ""), "0123456789") == "" {
		return "dim"
	}
	return "variant"
}

// Flags returns the flags that give `acervo pull` this filter's regions, kinds and variants.
func (f Filter) Flags() (flags []string) {
	add := func(name string, list []string) {
		if len(list) > 0 {
			flags = append(flags, "--"+name, strings.Join(list, ","))
		}
	}
	add("region", f.Regions)
	add("kind", f.Kinds)
	add(f.variantFlag(), f.Variants)
	return flags
}
