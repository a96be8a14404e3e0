package check

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Source is a release.Source that can give each artifact's inspection, from
// a cache where it has one.
type Source interface {
	release.Source
	Inspection(ctx context.Context, a release.Artifact) (Inspection, error)
}

// An item is an artifact among its partners. Findings about it go in its report.
type item struct {
	release.Artifact
	report
	format collection.Format
	// fresh marks what is being checked. A rule passes over a group with no
	// fresh item, and reports on a fresh one where the fault could be either's.
	fresh  bool
	source Source
	// measures are the figures behind what the gate says of it.
	measures Measures
}

func (it *item) open(ctx context.Context) (release.File, error) {
	return it.source.Open(ctx, it.Artifact)
}

// inspection may cost a request or a pass over the file, so ask only when needed.
func (it *item) inspection(ctx context.Context) (Inspection, error) {
	return it.source.Inspection(ctx, it.Artifact)
}

// facts returns an item's facts, which a folder's artifact lacks until it is inspected.
func (it *item) facts(ctx context.Context) (release.Facts, error) {
	inspection, err := it.inspection(ctx)
	return inspection.Facts, err
}

// sketchOf returns an item's sketch, or nil if it was too broken to have one.
func sketchOf[T any](ctx context.Context, it *item) (*T, error) {
	inspection, err := it.inspection(ctx)
	if err != nil || inspection.Sketch == nil {
		return nil, err
	}
	sketch := new(T)
	if err := json.Unmarshal(inspection.Sketch, sketch); err != nil {
		return nil, err
	}
	return sketch, nil
}

// A set is the artifacts that would stand together in a release.
type set struct {
	collection *collection.Collection
	items      []*item
}

// of lists the set's items of a format, fresh ones first, then by path.
func (s *set) of(format collection.Format) []*item {
	return slices.DeleteFunc(slices.Clone(s.items), func(it *item) bool { return it.format != format })
}

// in narrows of to one region.
func (s *set) in(region string, format collection.Format) []*item {
	return slices.DeleteFunc(s.of(format), func(it *item) bool { return it.Region != region })
}

func anyFresh(items ...*item) bool {
	return slices.ContainsFunc(items, func(it *item) bool { return it.fresh })
}

// firstFresh picks, among items of which one is fresh, the one to report on.
func firstFresh(items ...*item) *item {
	return items[slices.IndexFunc(items, func(it *item) bool { return it.fresh })]
}

func itemsOf(source Source, artifacts []release.Artifact, fresh bool) (items []*item) {
	for _, a := range artifacts {
		items = append(items, &item{Artifact: a, format: source.Collection().FormatOf(a.Cell), fresh: fresh, source: source})
	}
	return items
}

// Run returns the findings on each artifact of source, and those between its
// artifacts and their partners. A partner is in source, or else in base, which
// may be nil.
func Run(ctx context.Context, source, base Source) ([]release.Finding, error) {
	findings := []release.Finding{}
	for _, a := range source.Artifacts() {
		inspection, err := source.Inspection(ctx, a)
		if err != nil {
			return nil, err
		}
		findings = append(findings, inspection.Findings...)
	}

	s := &set{source.Collection(), itemsOf(source, source.Artifacts(), true)}
	if base != nil {
		filled := release.ByCell(source.Artifacts())
		kept := slices.DeleteFunc(slices.Clone(base.Artifacts()), func(a release.Artifact) bool {
			_, replaced := filled[a.Cell]
			return replaced
		})
		s.items = append(s.items, itemsOf(base, kept, false)...)
	}
	if err := twins(ctx, s); err != nil {
		return nil, err
	}
	for _, format := range collection.Formats {
		if between := checkerFor(format).between; between != nil {
			if err := between(ctx, s); err != nil {
				return nil, err
			}
		}
	}
	for _, it := range s.items {
		findings = append(findings, it.findings(it.Path)...)
	}
	sortFindings(findings)
	return findings, nil
}

// sortFindings orders findings by path, line and rule.
func sortFindings(findings []release.Finding) {
	slices.SortStableFunc(findings, func(a, b release.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule))
	})
}
