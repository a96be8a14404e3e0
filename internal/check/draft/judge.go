package draft

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// An Inspector reads the artifacts of a draft.
type Inspector interface {
	Formats() check.Formats
	Open(context.Context, release.Artifact) (release.File, error)
	Inspection(context.Context, release.Artifact) (check.Inspection, error)
}

// inspected is a draft as a check.Source, with every inspection at hand.
type inspected struct {
	Inspector
	draft       *Draft
	inspections []check.Inspection // in the order of the artifacts
}

func (s *inspected) Collection() *collection.Collection { return s.draft.Collection }
func (s *inspected) Artifacts() []release.Artifact      { return s.draft.Artifacts }

func (s *inspected) Inspection(_ context.Context, a release.Artifact) (check.Inspection, error) {
	i, ok := release.Position(s.draft.Artifacts, a.Path)
	if !ok {
		return check.Inspection{}, fault.NotFound.Errorf("the draft has no %s", a.Path)
	}
	return s.inspections[i], nil
}

// Judge checks the draft's artifacts, and gives them their facts. The gate
// compares them with parent, which is the draft's Parent, or nil if it has none.
// A caller that has the folder also gives the findings on its names.
func (d *Draft) Judge(ctx context.Context, inspector Inspector, parent check.Source, names ...release.Finding) (check.Ruling, error) {
	inspections, err := check.Inspections(ctx, inspector, d.Artifacts)
	if err != nil {
		return check.Ruling{}, err
	}
	source := &inspected{Inspector: inspector, draft: d, inspections: inspections}
	for i, inspection := range inspections {
		d.Artifacts[i].Facts = inspection.Facts
	}
	findings, err := check.Run(ctx, source, nil)
	if err != nil {
		return check.Ruling{}, err
	}
	ruling, err := check.Decide(ctx, source, parent, append(findings, names...), d.Waivers)
	if err != nil {
		return check.Ruling{}, err
	}
	for i, a := range d.Artifacts {
		if source.Formats().Of(d.Collection, a.Cell).Stale != nil && release.IsStale(ruling.Findings, a.Path) {
			d.Artifacts[i].Facts = a.Facts.WithoutMetrics()
		}
	}
	return ruling, nil
}

// News leaves out the warnings that the Parent has on record for the same bytes.
func (d *Draft) News(findings []release.Finding) []release.Finding {
	parent := d.Parent()
	if parent == nil || len(parent.Findings) == 0 {
		return findings
	}
	before := release.Cells(parent.Artifacts)
	unchanged := map[string]bool{} // the paths of cells, and of their files
	for cell, files := range release.Cells(d.Artifacts) {
		same := before[cell].Equal(files)
		unchanged[files.Path(d.Collection)] = same
		for _, a := range files {
			unchanged[a.Path] = same
		}
	}
	known := map[release.Finding]bool{}
	for _, f := range parent.Findings {
		known[f] = unchanged[f.Path] && f.Severity == release.Warning
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f release.Finding) bool { return known[f] })
}

// NamingWaivers lists the waivers about the folder's file names. The daemon
// never sees the folder, so it records these on the command's word.
func (d *Draft) NamingWaivers() []release.Waiver {
	return slices.DeleteFunc(slices.Clone(d.Waivers), func(w release.Waiver) bool { return !check.IsOfNames(w.Rule) })
}

// Refuse returns a Refusal if any of the findings stops a release.
func Refuse(findings []release.Finding) error {
	if blocking := release.Errors(findings); len(blocking) > 0 {
		return &Refusal{blocking}
	}
	return nil
}

// Withdrawn is the fault.Gone for a draft that holds withdrawn bytes.
func Withdrawn(path string, w release.Withdrawal) error {
	return fault.Gone.Errorf("%s: these bytes were withdrawn (%s); replace the file, or leave it out with --drop", path, w.Reason)
}

// A Refusal is the fault.Rejected that carries the errors which stop a release.
type Refusal struct{ Findings []release.Finding }

func (r *Refusal) Unwrap() error { return fault.Rejected }

func (r *Refusal) Error() string {
	if i := slices.IndexFunc(r.Findings, check.Absolute); i >= 0 {
		return "nothing was published: no waiver lets " + r.Findings[i].Path + " through (" + r.Findings[i].Rule + ")"
	}
	if slices.ContainsFunc(r.Findings, check.NoMatch) {
		return "nothing was published: no file fills a cell"
	}
	return "nothing was published: mend the errors, or " + r.HowToWaive()
}

// HowToWaive shows the flag that would let the first error through, and with
// it the others of its rule, where one pattern names them all.
func (r *Refusal) HowToWaive() string {
	first := r.Findings[0]
	alike := slices.DeleteFunc(slices.Clone(r.Findings), func(f release.Finding) bool { return f.Rule != first.Rule })
	target := first.Path
	pattern := path.Join(path.Dir(first.Path), "*"+path.Ext(first.Path))
	if len(alike) > 1 && !slices.ContainsFunc(alike, func(f release.Finding) bool { return !release.MatchPath(pattern, f.Path) }) {
		target = pattern
	}
	return "waive each with its reason, as in --waive '" + first.Rule + ":" + strings.ReplaceAll(target, "=", `\=`) + "=REASON'"
}
