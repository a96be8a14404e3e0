package check

import (
	"context"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
)

// A Published is a Source that is a release, and so has a record of what was
// found and waived when it was made.
type Published interface {
	Source
	Recorded() *release.Manifest
}

// A Ruling is the last word on some files. Every command, and the daemon,
// reaches it through Decide.
type Ruling struct {
	Findings []release.Finding
	Waivers  []release.Waiver // one for each error that was waived, with that error's path
}

// Decide completes the findings on source with those of the gate against base,
// which may be nil. It then applies the given waivers, and those that base has
// for the same bytes.
func Decide(ctx context.Context, source, base Source, findings []release.Finding, given []release.Waiver) (Ruling, error) {
	if base != nil {
		gating, err := Gate(ctx, source, base)
		if err != nil {
			return Ruling{}, err
		}
		stale, err := staleCards(ctx, source, base)
		if err != nil {
			return Ruling{}, err
		}
		findings = slices.Concat(findings, gating.Findings, stale)
	}
	ruling := Waive(findings, given)
	if published, ok := base.(Published); ok {
		if err := ruling.inherit(ctx, source, published); err != nil {
			return Ruling{}, err
		}
	}
	ruling.Findings = source.Formats().WithoutEchoes(ruling.Findings)
	sortFindings(ruling.Findings)
	return ruling, nil
}

// Waive marks the errors that the waivers let through. A waiver with an error's
// own path comes before any pattern, and of two patterns the first counts.
func Waive(findings []release.Finding, waivers []release.Waiver) Ruling {
	r := Ruling{Findings: append([]release.Finding{}, findings...), Waivers: []release.Waiver{}}
	r.waiveExactly(waivers)
	r.waive(func(f release.Finding) string {
		if i := slices.IndexFunc(waivers, func(w release.Waiver) bool { return w.Matches(f) }); i >= 0 {
			return waivers[i].Reason
		}
		return ""
	})
	return r
}

func (r *Ruling) waiveExactly(waivers []release.Waiver) {
	reasons := map[breachAt]string{}
	for _, w := range slices.Backward(waivers) {
		reasons[breachAt{w.Rule, w.Path}] = w.Reason
	}
	r.waive(func(f release.Finding) string { return reasons[breachAt{f.Rule, f.Path}] })
}

// waive lets through each error that may be waived and has a reason.
func (r *Ruling) waive(reasonFor func(release.Finding) string) {
	for i, f := range r.Findings {
		if !f.Blocks() || Absolute(f) {
			continue
		}
		if reason := reasonFor(f); reason != "" {
			r.Findings[i].Waived = reason
			r.Waivers = append(r.Waivers, release.Waiver{Rule: f.Rule, Path: f.Path, Reason: reason})
		}
	}
}

// Unused lists those of the given waivers that match no error.
func (r Ruling) Unused(given []release.Waiver) []release.Waiver {
	return slices.DeleteFunc(slices.Clone(given), func(w release.Waiver) bool {
		return slices.ContainsFunc(r.Findings, func(f release.Finding) bool { return f.Severity == release.Error && w.Matches(f) })
	})
}
