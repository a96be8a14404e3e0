package check

import (
	"context"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Result is what the checks say of a folder. Its JSON is what `acervo check` prints.
type Result struct {
	OK        bool               `json:"ok"`
	Artifacts []release.Artifact `json:"artifacts"`
	Findings  []release.Finding  `json:"findings"`
	Missing   []collection.Cell  `json:"missing"`
	Ignored   []string           `json:"ignored"`
	Unused    []release.Waiver   `json:"-"` // the waivers that match no error

	folder  *release.Folder
	failing []release.Finding
}

// Judge runs every rule on a folder that InspectAll has read. With a base,
// which may be nil, it takes partners from there and runs the gate. Errors fail
// the result unless they are waived. If strict, so does each warning that the
// same bytes did not already have in base.
func Judge(ctx context.Context, folder *Folder, base Source, strict bool, waivers ...release.Waiver) (*Result, error) {
	findings, err := Run(ctx, folder, base)
	if err != nil {
		return nil, err
	}
	ruling, err := Decide(ctx, folder, base, append(findings, Names(folder.Folder)...), waivers)
	if err != nil {
		return nil, err
	}

	r := &Result{
		Artifacts: append([]release.Artifact{}, folder.Artifacts()...),
		Findings:  ruling.Findings,
		Missing:   release.Missing(folder.Collection(), folder.Artifacts()),
		Ignored:   folder.Ignored,
		Unused:    ruling.Unused(waivers),
		folder:    folder.Folder,
	}
	history := history{folder: folder, base: base}
	for _, f := range r.Findings {
		passes := !f.Blocks()
		if strict && f.Severity == release.Warning {
			if passes, err = history.had(ctx, f); err != nil {
				return nil, err
			}
		}
		if !passes {
			r.failing = append(r.failing, f)
		}
	}
	r.OK = len(r.failing) == 0
	return r, nil
}

// WithoutEchoes drops table/unread where another error gives its cause. It
// matters only once that error is waived.
func WithoutEchoes(findings []release.Finding) []release.Finding {
	causes := release.Errors(WithoutUnread(findings))
	return slices.DeleteFunc(findings, func(f release.Finding) bool {
		return isUnread(f) && slices.ContainsFunc(causes, func(cause release.Finding) bool { return cause.Path == f.Path })
	})
}

func (r *Result) fails(f release.Finding) bool { return slices.Contains(r.failing, f) }

// A history says which findings a base has.
type history struct {
	folder, base Source
	findings     []release.Finding // of the whole base; nil until needed
}

// had reports whether the bytes that a finding is about broke the same rule in the base.
func (h *history) had(ctx context.Context, f release.Finding) (bool, error) {
	if h.base == nil {
		return false, nil
	}
	cell, _ := release.CellOf(h.folder.Collection(), f.Path)
	old, ok := release.ByCell(h.base.Artifacts())[cell]
	if !ok {
		return false, nil
	}
	if now, replaced := release.ByCell(h.folder.Artifacts())[cell]; replaced {
		if same, err := sameBytes(ctx, &Item{Artifact: now, source: h.folder}, &Item{Artifact: old, source: h.base}); !same {
			return false, err
		}
	}
	sameRule := func(g release.Finding) bool { return g.Rule == f.Rule && g.Path == old.Path }
	if published, ok := h.base.(Published); ok && slices.ContainsFunc(published.Recorded().Findings, sameRule) {
		return true, nil
	}
	inspection, err := h.base.Inspection(ctx, old)
	if err != nil || slices.ContainsFunc(inspection.Findings, sameRule) {
		return err == nil, err
	}
	if h.findings == nil {
		h.findings, err = Run(ctx, h.base, nil)
	}
	return slices.ContainsFunc(h.findings, sameRule), err
}
