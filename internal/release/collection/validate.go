package collection

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

const maxCells = 20_000

// Names are path segments on every mirror, and git refs and repo ids on the Hub.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*$`)

// ValidateName returns a fault.Invalid unless name can name a collection,
// release, alias, region, kind or variant; what says which.
func ValidateName(what, name string) error {
	if len(name) > 64 || !namePattern.MatchString(name) || strings.HasSuffix(name, ".git") || strings.HasSuffix(name, ".lock") {
		return fault.Invalid.Errorf("%.80q cannot name a %s: use up to 64 letters and digits, joined by single dots, dashes or underscores", name, what)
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
	if c.Name == "" || len(c.Kinds) == 0 {
		return errors.New("a collection needs a name, and at least one entry under kinds")
	}
	if err := cmp.Or(
		at(ValidateName("collection", c.Name), "name"),
		c.validateTerms(),
		c.validateAuthors(),
		at(c.Tweets.validate(), "tweets"),
		at(c.Gate.validate(), "gate"),
		at(distinctNames("region", c.Regions, func(r Region) string { return r.Code }), "regions"),
		at(distinctNames("kind", c.Kinds, func(k Kind) string { return k.Name }), "kinds"),
	); err != nil {
		return err
	}
	cells := 0
	for i, kind := range c.Kinds {
		cells += len(kind.Forms()) * max(len(c.Regions), 1)
		if cells > maxCells {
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
	case regional && len(c.Regions) == 0:
		return errors.New("its path has {region}, but the collection lists no regions; list them, or remove the mark")
	case regional && !slices.ContainsFunc(c.Regions, func(r Region) bool { return kind.covers(r.Code) }):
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

// validateSlots makes sure that a file's path is enough to find its cell, and
// that every file of a release can be written to one folder.
func (c *Collection) validateSlots() error {
	// Of two cells with one path, the later is at fault.
	for _, s := range slices.Backward(c.grid().slots) {
		for _, s := range s.spellings() {
			if err := c.validateSlot(s); err != nil {
				i := slices.IndexFunc(c.Kinds, func(k Kind) bool { return k.Name == s.Kind })
				variant := slices.IndexFunc(c.Kinds[i].Variants, func(v Variant) bool { return v.Name == s.Variant })
				return at(at(err, c.Kinds[i].placeOfPath(variant)...), "kinds", i)
			}
		}
	}
	return nil
}

var runTogether = regexp.MustCompile(`(\d|\{n\})\{n\}|\{n\}\d`)

func (c *Collection) validateSlot(s slot) error {
	example := exampleOf(s.path)
	switch found, ok := c.grid().byPath.find(example); {
	case runTogether.MatchString(s.path):
		return fmt.Errorf("path %q: {n} runs into another number; put a letter or a dash between them", s.path)
	case isReserved(example) && strings.EqualFold(example, Readme):
		return fmt.Errorf("path %q: acervo writes that file itself, unless the path is spelled %s", s.path, Readme)
	case isReserved(example):
		return fmt.Errorf("path %q: acervo writes that file itself; choose another name", s.path)
	case c.HasFolder(example):
		return fmt.Errorf("path %q is also the folder of other files; choose another name", s.path)
	case !ok || found.Cell != s.Cell:
		return fmt.Errorf("the file %s would fill both %s and %s; give each cell a path of its own", example, c.rivalOf(s, found), s.Cell)
	}
	return nil
}

// rivalOf returns the other cell that takes a file of s, given the slot that was found for that file.
func (c *Collection) rivalOf(s, found slot) Cell {
	for _, other := range c.grid().slots {
		for _, other := range other.spellings() {
			if other.Cell != s.Cell && fold(other.path) == fold(s.path) {
				return other.Cell
			}
		}
	}
	return found.Cell
}
