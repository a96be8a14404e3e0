package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Set is the artifacts that would stand together in a release.
type Set struct {
	Collection *collection.Collection
	cells      []*Cell
	items      []*Item
	spool      spool
}

// Of lists the set's items of a format, fresh ones first, then by path.
func (s *Set) Of(format collection.Format) []*Item {
	var items []*Item
	for _, cell := range s.cells {
		if cell.format.Name == format {
			items = append(items, cell.Files...)
		}
	}
	return items
}

// Cells lists the set's cells of a format, fresh ones first, then by path.
func (s *Set) Cells(format collection.Format) []*Cell {
	return slices.DeleteFunc(slices.Clone(s.cells), func(cell *Cell) bool { return cell.format.Name != format })
}

// newSet holds the cells of source, and those of base that source does not replace.
func newSet(source, base Source) *Set {
	s := &Set{Collection: source.Collection(), cells: cellsOf(source, true)}
	if base != nil {
		before, replaced := predecessors(source, base), map[collection.Cell]bool{}
		for _, cell := range s.cells {
			if old := before[cell.Cell]; old != nil {
				replaced[old.Cell] = true
			}
		}
		kept := slices.DeleteFunc(cellsOf(base, false), func(cell *Cell) bool { return replaced[cell.Cell] })
		s.cells = append(s.cells, kept...)
	}
	for _, cell := range s.cells {
		s.items = append(s.items, cell.Files...)
	}
	return s
}

// remove takes cells out of the set.
func (s *Set) remove(cells map[collection.Cell]bool) {
	s.cells = slices.DeleteFunc(s.cells, func(cell *Cell) bool { return cells[cell.Cell] })
	s.items = slices.DeleteFunc(s.items, func(it *Item) bool { return cells[it.Cell] })
}

// In narrows Of to one region, or with "" to the shared cells.
func (s *Set) In(region string, format collection.Format) []*Item {
	return slices.DeleteFunc(s.Of(format), func(it *Item) bool { return it.Region != region })
}

// Run returns the findings on each artifact of source, and those between its
// artifacts and their partners. A partner is in source, or else in base, which
// may be nil.
func Run(ctx context.Context, source, base Source) ([]release.Finding, error) {
	findings, err := findingsAlone(ctx, source)
	if err != nil {
		return nil, err
	}
	between, err := newSet(source, base).compare(ctx, source.Formats())
	if err != nil {
		return nil, err
	}
	findings = append(findings, between...)
	sortFindings(findings)
	return findings, nil
}

// findingsAlone gathers what the inspection of each artifact found.
func findingsAlone(ctx context.Context, source Source) ([]release.Finding, error) {
	findings := []release.Finding{}
	for _, a := range source.Artifacts() {
		inspection, err := source.Inspection(ctx, a)
		if err != nil {
			return nil, err
		}
		findings = append(findings, inspection.Findings...)
	}
	return findings, nil
}

// compare runs the rules between files.
func (s *Set) compare(ctx context.Context, formats Formats) (findings []release.Finding, _ error) {
	defer s.spool.close()
	if err := reportCopies(ctx, s); err != nil {
		return nil, err
	}
	for _, format := range formats {
		if format.Between == nil {
			continue
		}
		if err := format.Between(ctx, s); err != nil {
			return nil, err
		}
	}
	for _, cell := range s.cells {
		findings = append(findings, cell.allFindings()...)
	}
	return findings, nil
}

// sortFindings orders findings by path, line and rule.
func sortFindings(findings []release.Finding) {
	slices.SortStableFunc(findings, func(a, b release.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule))
	})
}
