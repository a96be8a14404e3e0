package collection

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/lazy"
)

const (
	maxCells = 20_000
	maxPath  = 190 // bytes, which with a region's code still fits a file name
)

// Names are path segments on every mirror, and git refs and repo ids on the Hub.
var (
	namePattern = regexp.MustCompile(`^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*$`)
	pathPattern = lazy.Regexp(`^([\pL\pN_][\pL\pN._+ -]*/)*[\pL\pN_][\pL\pN._+ -]*$`)
)

// reserved are the names of the files that acervo adds to every release.
var reserved = []string{"manifest.json", "readme.md", "sha256sums", "sha256sums.minisig"}

// ValidateName returns a fault.Invalid unless name can name a collection,
// release, alias, region, kind or variant; what says which.
func ValidateName(what, name string) error {
	if len(name) > 64 || !namePattern.MatchString(name) || strings.HasSuffix(name, ".git") || strings.HasSuffix(name, ".lock") {
		return fault.Invalid.Errorf("%.80q cannot name a %s: use up to 64 letters and digits, joined by single dots, dashes or underscores", name, what)
	}
	return nil
}

// ValidatePath says why a kind cannot have a path, which may hold {region} and {n}.
func ValidatePath(pattern string) error {
	example := strings.NewReplacer(regionMark, "X", numberMark, "1").Replace(pattern)
	switch {
	case !fs.ValidPath(example) || !pathPattern().MatchString(example) || len(example) > maxPath:
		return fmt.Errorf("path %.200q: want a relative path of up to %d letters, digits and ._+- with {region} and {n} as its only marks", pattern, maxPath)
	case strings.Contains(path.Dir(pattern), numberMark):
		return fmt.Errorf("path %q: {n} can only stand in the file's name", pattern)
	}
	return nil
}

// A placedError says where in the YAML its cause stands: under these keys and positions.
type placedError struct {
	error
	place []any
}

// at places an error, or puts one that has a place further down. It keeps nil.
func at(err error, place ...any) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[placedError](err); ok {
		place = append(place, inner.place...)
	}
	return placedError{err, place}
}

func (e placedError) Unwrap() error { return e.error }

// Validate reports the first thing that makes the definition unusable.
func (c *Collection) Validate() error {
	if c.Name == "" || len(c.Regions) == 0 || len(c.Kinds) == 0 {
		return errors.New("a collection needs a name, and at least one entry under regions and one under kinds")
	}
	if err := cmp.Or(
		at(ValidateName("collection", c.Name), "name"),
		c.validateTerms(),
		at(c.Tweets.validate(), "tweets"),
		at(c.Gate.validate(), "gate"),
		at(distinctNames("region", c.Regions, func(r Region) string { return r.Code }), "regions"),
		at(distinctNames("kind", c.Kinds, func(k Kind) string { return k.Name }), "kinds"),
	); err != nil {
		return err
	}
	cells := 0
	for i, kind := range c.Kinds {
		if cells += len(kind.Forms()) * len(c.Regions); cells > maxCells {
			return fmt.Errorf("the grid has more than %d cells; split it into several collections", maxCells)
		}
		if err := c.validateKind(kind); err != nil {
			return at(fmt.Errorf("kind %s: %w", kind.Name, err), "kinds", i)
		}
	}
	return c.validateSlots()
}

func (t Tweets) validate() error {
	switch {
	case t.FirstYear > t.LastYear:
		return errors.New("tweets: first_year needs a last_year that is not before it")
	case t.UTCOffset < -12 || t.UTCOffset > 14:
		return at(errors.New("tweets: utc_offset is in hours, from -12 to 14"), "utc_offset")
	}
	return nil
}

func distinctNames[T any](what string, list []T, name func(T) string) error {
	seen := map[string]bool{}
	for i, item := range list {
		if err := ValidateName(what, name(item)); err != nil {
			return at(err, i)
		}
		key := strings.ToLower(name(item))
		if seen[key] {
			return at(fmt.Errorf("%s %s is listed twice; remove one", what, name(item)), i)
		}
		seen[key] = true
	}
	return nil
}

func (c *Collection) validateKind(kind Kind) error {
	if kind.Format == "" {
		return errors.New("give a format")
	}
	if (kind.Path == "") == (len(kind.Variants) == 0) {
		return errors.New("give either path or variants")
	}
	if err := distinctNames("variant", kind.Variants, func(v Variant) string { return v.Name }); err != nil {
		return at(err, "variants")
	}
	if err := cmp.Or(at(c.validateCodes(kind.Regions), "regions"), at(c.validateCodes(kind.Except), "except")); err != nil {
		return err
	}
	for i, form := range kind.Forms() {
		if err := ValidatePath(form.Path); err != nil {
			return at(err, kind.placeOfPath(i)...)
		}
	}
	regional := slices.ContainsFunc(kind.Forms(), func(v Variant) bool { return strings.Contains(v.Path, regionMark) })
	switch {
	case !regional && len(kind.Regions)+len(kind.Except) > 0:
		return errors.New("it is limited to some regions, but its path has no {region}; add that, or remove the limit")
	case !slices.ContainsFunc(c.Regions, func(r Region) bool { return kind.covers(r.Code) }):
		return at(errors.New("no region is left to it; shorten except, or remove the kind"), "except")
	}
	return nil
}

func (c *Collection) validateCodes(codes []string) error {
	for i, code := range codes {
		if region, ok := c.Region(code); !ok || region.Code != code {
			return at(fmt.Errorf("region %q is not under regions, in this letter case; add it there or correct it", code), i)
		}
	}
	return nil
}

func (k Kind) placeOfPath(variant int) []any {
	if len(k.Variants) == 0 {
		return []any{"path"}
	}
	return []any{"variants", variant, "path"}
}

// validateSlots makes sure that a file's name is enough to find its cell, and
// that every file of a release can be written to one folder.
func (c *Collection) validateSlots() error {
	folders := map[string]bool{}
	for _, s := range c.grid().slots {
		for dir := path.Dir(fold(s.path)); dir != "."; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for _, s := range c.grid().slots {
		for _, s := range s.spellings() {
			if err := c.validateSlot(s, folders); err != nil {
				i := slices.IndexFunc(c.Kinds, func(k Kind) bool { return k.Name == s.Kind })
				variant := slices.IndexFunc(c.Kinds[i].Variants, func(v Variant) bool { return v.Name == s.Variant })
				return at(at(err, c.Kinds[i].placeOfPath(variant)...), "kinds", i)
			}
		}
	}
	return nil
}

var runTogether = regexp.MustCompile(`(\d|\{n\})\{n\}|\{n\}\d`)

func (c *Collection) validateSlot(s slot, folders map[string]bool) error {
	example := strings.ReplaceAll(s.path, numberMark, "1")
	top, _, _ := strings.Cut(fold(example), "/")
	switch cell, _, _ := c.Match(path.Base(example)); {
	case example != s.path && runTogether.MatchString(s.path):
		return fmt.Errorf("path %q: {n} runs into another number; put a letter or a dash between them", s.path)
	case slices.Contains(reserved, top):
		return fmt.Errorf("path %q: acervo writes that file itself; choose another name", s.path)
	case folders[fold(example)]:
		return fmt.Errorf("path %q is also the folder of other files; choose another name", s.path)
	case cell != s.Cell:
		return fmt.Errorf("a file named %s would fill both %s and %s; files are matched by name, so put {region} in the name and give each kind its own", path.Base(example), s.Cell, cell)
	}
	return nil
}
