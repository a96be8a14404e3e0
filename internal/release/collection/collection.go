// Package collection defines a grid of regions and kinds, and says which cell
// a file fills.
package collection

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"
)

// All is the code of the region that pools the rest.
const All = "ALL"

// A Collection is a named grid. It is read from YAML, recorded as JSON in each
// release's manifest, and not changed afterwards, so it is safe for concurrent use.
type Collection struct {
	Name          string   `yaml:"name" json:"name"`
	Private       bool     `yaml:"private,omitempty" json:"private,omitempty"`
	Title         string   `yaml:"title,omitempty" json:"title,omitempty"`
	Description   string   `yaml:"description,omitempty" json:"description,omitempty"`
	License       string   `yaml:"license,omitempty" json:"license,omitempty"`
	LicenseName   string   `yaml:"license_name,omitempty" json:"license_name,omitempty"` // for the licence "other"
	LicenseLink   string   `yaml:"license_link,omitempty" json:"license_link,omitempty"`
	Language      []string `yaml:"language,omitempty" json:"language,omitempty"`
	Authors       []Author `yaml:"authors,omitempty" json:"authors,omitempty"`
	Citation      Citation `yaml:"citation,omitempty" json:"citation,omitzero"`
	Tweets        Tweets   `yaml:"tweets,omitempty" json:"tweets,omitzero"`
	Gate          Gate     `yaml:"gate,omitempty" json:"gate,omitzero"`
	RegionHeading string   `yaml:"region_heading,omitempty" json:"region_heading,omitempty"`
	Regions       []Region `yaml:"regions,omitempty" json:"regions,omitempty"`
	Kinds         []Kind   `yaml:"kinds" json:"kinds"`
	Ignore        []string `yaml:"ignore,omitempty" json:"ignore,omitempty"` // files to leave out, in gitignore's syntax

	Translations map[string]Text `yaml:"translations,omitempty" json:"translations,omitempty"` // by language

	indexOnce sync.Once
	index     *index
}

// A Citation names the work that a collection's users should cite.
type Citation struct {
	Key     string   `yaml:"key,omitempty" json:"key,omitempty"`
	Title   string   `yaml:"title" json:"title"`
	Authors []string `yaml:"authors" json:"authors"`
	Year    int      `yaml:"year" json:"year"`
	ArXiv   string   `yaml:"arxiv,omitempty" json:"arxiv,omitempty"`
	DOI     string   `yaml:"doi,omitempty" json:"doi,omitempty"`
}

// Tweets describes the corpus behind a collection that was made from tweets.
type Tweets struct {
	FirstYear    int    `yaml:"first_year,omitempty" json:"first_year,omitempty"`
	LastYear     int    `yaml:"last_year,omitempty" json:"last_year,omitempty"`
	UTCOffset    int    `yaml:"utc_offset,omitempty" json:"utc_offset,omitempty"` // hours
	Pipeline     string `yaml:"pipeline,omitempty" json:"pipeline,omitempty"`
	MaxSharedIDs int64  `yaml:"max_shared_ids,omitempty" json:"max_shared_ids,omitempty"`
}

// Zone returns the time zone in which the corpus's years are counted.
func (t Tweets) Zone() *time.Location { return time.FixedZone("", t.UTCOffset*3600) }

// A Region is a country or other variety.
type Region struct {
	Code       string            `yaml:"code" json:"code"`
	Name       string            `yaml:"name,omitempty" json:"name,omitempty"`
	Names      map[string]string `yaml:"names,omitempty" json:"names,omitempty"` // by language
	Group      string            `yaml:"group,omitempty" json:"group,omitempty"` // tables list each group apart
	ISONumeric string            `yaml:"iso_numeric,omitempty" json:"iso_numeric,omitempty"`
}

// UnmarshalYAML lets a definition give a region by its code alone, as in [DZ, MA, TN].
func (r *Region) UnmarshalYAML(decode func(any) error) error {
	if decode(&r.Code) == nil {
		return nil
	}
	type region Region
	return decode((*region)(r))
}

// Label returns the region's name for readers of a language.
func (r Region) Label(language string) string { return cmp.Or(r.Names[language], r.Name, r.Code) }

// A Kind is a type of file. It has either a Path or Variants. In a path,
// {region} stands for a region's code and {n} for any number; with no {region}
// the kind has one cell, shared by all regions. A * makes the cell one of shards,
// and a last / makes it a whole folder.
type Kind struct {
	Name     string    `yaml:"name" json:"name"`
	Format   Format    `yaml:"format" json:"format"`
	Path     string    `yaml:"path,omitempty" json:"path,omitempty"`
	Variants []Variant `yaml:"variants,omitempty" json:"variants,omitempty"`
	Regions  []string  `yaml:"regions,omitempty,flow" json:"regions,omitempty"` // empty: all of them
	Except   []string  `yaml:"except,omitempty,flow" json:"except,omitempty"`
	Optional bool      `yaml:"optional,omitempty" json:"optional,omitempty"`
	Column   string    `yaml:"column,omitempty" json:"column,omitempty"` // heading in the resources table
	Link     string    `yaml:"link,omitempty" json:"link,omitempty"`     // text of its links there

	Title        string              `yaml:"title,omitempty" json:"title,omitempty"`
	Description  string              `yaml:"description,omitempty" json:"description,omitempty"`
	Translations map[string]KindText `yaml:"translations,omitempty" json:"translations,omitempty"` // by language
}

// A Variant is one of a kind's cells for each region. For the fastText
// formats, a name that is a number promises that dimension.
type Variant struct {
	Name   string `yaml:"name" json:"name"`
	Path   string `yaml:"path" json:"path"`
	Column string `yaml:"column,omitempty" json:"column,omitempty"`
}

// Forms returns the kind's variants, or a single one with no name.
func (k Kind) Forms() []Variant {
	if len(k.Variants) > 0 {
		return k.Variants
	}
	return []Variant{{Path: k.Path, Column: k.Column}}
}

// ColumnOf returns the heading of a form's column in the resources table, or ""
// if it has none. A definition that names no column gets one for each form.
func (c *Collection) ColumnOf(kind Kind, form Variant) string {
	switch {
	case c.grid().hasColumns:
		return form.Column
	case strings.Contains(form.Path, regionMark):
		return strings.TrimSpace(kind.Name + " " + form.Name)
	default:
		return ""
	}
}

func (k Kind) covers(region string) bool {
	return (len(k.Regions) == 0 || slices.Contains(k.Regions, region)) && !slices.Contains(k.Except, region)
}

// A Cell is one region, kind and variant. A shared cell has no region.
type Cell struct {
	Region  string `json:"region,omitempty"`
	Kind    string `json:"kind"`
	Variant string `json:"variant,omitempty"`
}

func (c Cell) String() string {
	return strings.TrimSpace(c.Region + " " + c.Kind + " " + c.Variant)
}

// Region finds a region by its code, in any letter case.
func (c *Collection) Region(code string) (Region, bool) {
	return find(c.Regions, func(r Region) bool { return strings.EqualFold(r.Code, code) })
}

// Kind finds a kind by its name, in any letter case.
func (c *Collection) Kind(name string) (Kind, bool) {
	return find(c.Kinds, func(k Kind) bool { return strings.EqualFold(k.Name, name) })
}

// FormatOf returns the format of the file that fills a cell.
func (c *Collection) FormatOf(cell Cell) Format {
	kind, _ := c.Kind(cell.Kind)
	return kind.Format
}

func find[T any](list []T, match func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i], true
	}
	return found, false
}
