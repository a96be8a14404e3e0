package draft

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Verdict is what the checks say of a whole draft.
type Verdict struct {
	Findings []release.Finding
	Waivers  []release.Waiver // the request's, and those inherited that are still needed
}

// An Inspector reads the artifacts of a draft.
type Inspector interface {
	Open(context.Context, release.Artifact) (release.File, error)
	Inspection(context.Context, release.Artifact) (check.Inspection, error)
}

// inspected is a draft as a check.Source, with every inspection at hand.
type inspected struct {
	Inspector
	draft       *Draft
	inspections sync.Map // by path
}

func (s *inspected) Collection() *collection.Collection { return s.draft.Collection }
func (s *inspected) Artifacts() []release.Artifact      { return s.draft.Artifacts }

func (s *inspected) Inspection(_ context.Context, a release.Artifact) (check.Inspection, error) {
	inspection, _ := s.inspections.Load(a.Path)
	return inspection.(check.Inspection), nil
}

// Judge checks the draft's artifacts, and gives them their facts.
func (d *Draft) Judge(ctx context.Context, inspector Inspector) (Verdict, error) {
	source := &inspected{Inspector: inspector, draft: d}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, a := range d.Artifacts {
		group.Go(func() error {
			inspection, err := inspector.Inspection(groupCtx, a)
			d.Artifacts[i].Facts = inspection.Facts
			source.inspections.Store(a.Path, inspection)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Verdict{}, err
	}
	findings, err := check.Run(ctx, source, nil)
	if err != nil {
		return Verdict{}, err
	}
	v := Verdict{findings, append([]release.Waiver{}, d.Waivers...)}
	for _, w := range d.inheritedWaivers() {
		if slices.ContainsFunc(v.Blocking(), w.Covers) {
			v.Waivers = append(v.Waivers, w)
		}
	}
	return v, nil
}

// inheritedWaivers lists the waivers of From on bytes that the draft keeps.
func (d *Draft) inheritedWaivers() []release.Waiver {
	if d.from == nil {
		return nil
	}
	filled := release.ByCell(d.Artifacts)
	return slices.DeleteFunc(slices.Clone(d.from.Waivers), func(w release.Waiver) bool {
		old, ok := d.from.Artifact(w.Path)
		return !ok || filled[old.Cell].Ref != old.Ref
	})
}

// Blocking lists the errors that no waiver covers.
func (v Verdict) Blocking() []release.Finding {
	return slices.DeleteFunc(release.Errors(v.Findings), func(f release.Finding) bool {
		return !check.Absolute(f) && slices.ContainsFunc(v.Waivers, func(w release.Waiver) bool { return w.Covers(f) })
	})
}

// Err returns a Refusal if any error blocks the release.
func (v Verdict) Err() error {
	if blocking := v.Blocking(); len(blocking) > 0 {
		return &Refusal{blocking}
	}
	return nil
}

// A Refusal is the fault.Rejected that carries the errors which stop a release.
type Refusal struct{ Findings []release.Finding }

func (r *Refusal) Unwrap() error { return fault.Rejected }

func (r *Refusal) Error() string {
	if i := slices.IndexFunc(r.Findings, check.Absolute); i >= 0 {
		return "nothing was published: no waiver lets " + r.Findings[i].Path + " through (" + r.Findings[i].Rule + ")"
	}
	first := r.Findings[0]
	return "nothing was published: mend the errors, or waive each with its reason, as in --waive '" + first.Rule + ":" + first.Path + "=REASON'"
}
