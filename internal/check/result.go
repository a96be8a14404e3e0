package check

import (
	"context"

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

	folder    *release.Folder
	mainFiles map[string]string // by the path of a cell
	hasBase   bool
	failing   []release.Finding
	isFailing map[release.Finding]bool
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
		mainFiles: mainFiles(folder),
		hasBase:   base != nil,
		isFailing: map[release.Finding]bool{},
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
			r.isFailing[f] = true
		}
	}
	r.OK = len(r.failing) == 0
	return r, nil
}

// mainFiles gives a local file for the path of each cell, which may be that of a folder or of shards.
func mainFiles(folder *Folder) map[string]string {
	files := map[string]string{}
	for _, cell := range cellsOf(folder, true) {
		files[cell.Path] = cell.mainFile().Source
	}
	return files
}

func (r *Result) fails(f release.Finding) bool { return r.isFailing[f] }
