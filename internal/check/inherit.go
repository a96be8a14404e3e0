package check

import (
	"context"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// inherit applies the waivers of base to the errors that its files give by themselves.
// An error between a file and a partner that has changed is a new one.
func (r *Ruling) inherit(ctx context.Context, source Source, base Published) error {
	reasons, changed := carryOver(source, base)
	wasWaived := func(f release.Finding) bool { return f.Blocks() && reasons[breachAt{f.Rule, f.Path}] != "" }
	if !slices.ContainsFunc(r.Findings, wasWaived) {
		return nil
	}
	standing, err := findingsWithout(ctx, source, base, changed)
	if err != nil {
		return err
	}
	r.waive(func(f release.Finding) string {
		if !standing[f] {
			return ""
		}
		return reasons[breachAt{f.Rule, f.Path}]
	})
	return nil
}

// carryOver returns the reasons that base gave for bytes that source has too, by
// their paths in source. It also returns the cells of source that differ from base's.
func carryOver(source Source, base Published) (reasons map[breachAt]string, changed map[collection.Cell]bool) {
	record := base.Recorded()
	before, after := release.Cells(record.Artifacts), release.Cells(source.Artifacts())
	changed = map[collection.Cell]bool{}
	unchanged := map[string]string{} // the path in source, by that in base
	for cell, files := range after {
		if before[cell].Equal(files) {
			unchanged[before[cell].Path(base.Collection())] = files.Path(source.Collection())
		} else {
			changed[cell] = true
		}
		for _, a := range files {
			if old, ok := before[cell].Counterpart(a, files); ok && old.Ref == a.Ref {
				unchanged[old.Path] = a.Path
			}
		}
	}
	reasons = map[breachAt]string{}
	for _, w := range slices.Backward(record.Waivers) {
		if path, ok := unchanged[w.Path]; ok {
			reasons[breachAt{w.Rule, path}] = w.Reason
		}
	}
	return reasons, changed
}

// findingsWithout returns the findings on each file of source alone, and those
// between files once some cells are left out.
func findingsWithout(ctx context.Context, source, base Source, cells map[collection.Cell]bool) (map[release.Finding]bool, error) {
	set := newSet(source, base)
	set.remove(cells)
	between, err := set.compare(ctx, source.Formats())
	if err != nil {
		return nil, err
	}
	alone, err := findingsAlone(ctx, source)
	if err != nil {
		return nil, err
	}
	found := map[release.Finding]bool{}
	for _, f := range slices.Concat(alone, between) {
		found[f] = true
	}
	return found, nil
}
