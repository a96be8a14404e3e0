package draft

import (
	"cmp"
	"context"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
)

// This file has the guards on moving latest, whether to a new release or to one
// that exists: no file is lost unasked, the gate passes, and latest is still
// the release that those two were judged against.

// A Consent is what a maintainer accepts in moving latest.
type Consent struct {
	Drop    []string         `json:"drop,omitempty"` // patterns for the files that may be lost
	Waivers []release.Waiver `json:"waivers,omitempty"`
}

func (c Consent) validate() error {
	for _, pattern := range c.Drop {
		if !doublestar.ValidatePattern(pattern) {
			return fault.Invalid.Errorf("--drop %q is not a valid pattern", pattern)
		}
	}
	for _, w := range c.Waivers {
		if err := w.Validate(); err != nil {
			return err
		}
	}
	return nil
}

// Promote judges whether a release that exists may take latest's place. The
// waivers that it was published with still count.
func Promote(ctx context.Context, next, latest check.Published, consent Consent) (check.Ruling, error) {
	if err := consent.validate(); err != nil {
		return check.Ruling{}, err
	}
	name := next.Recorded().Release
	if err := keepsFiles(name, next.Artifacts(), latest.Recorded().Release, latest.Artifacts(), consent.Drop, "give them up with --drop PATH"); err != nil {
		return check.Ruling{}, err
	}
	ruling, err := check.Decide(ctx, next, latest, nil, slices.Concat(consent.Waivers, next.Recorded().Waivers))
	if err != nil {
		return check.Ruling{}, err
	}
	return ruling, Refuse(ruling.Findings)
}

// keepsFiles refuses a release that would become latest without files that latest has.
func keepsFiles(name string, artifacts []release.Artifact, latest string, before []release.Artifact, drop []string, wayOut string) error {
	lost := slices.DeleteFunc(unreplaced(before, artifacts), func(path string) bool { return drops(drop, path) })
	if len(lost) == 0 {
		return nil
	}
	return fault.Rejected.Errorf("%s would become latest without %d of the files that %s has (%s); %s", name, len(lost), latest, words.Some(lost), wayOut)
}

// unreplaced lists the paths of the old artifacts whose cells the new ones leave empty.
// A file that keeps its path is not among them, although its kind may have a new name.
func unreplaced(old, artifacts []release.Artifact) (paths []string) {
	filled := release.ByCell(artifacts)
	present := release.CellsByPath(artifacts)
	for _, a := range old {
		_, isFilled := filled[a.Cell]
		_, isPresent := present[a.Path]
		if !isFilled && !isPresent {
			paths = append(paths, a.Path)
		}
	}
	return paths
}

func drops(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return release.MatchPath(pattern, path) })
}

// Unmoved returns a fault.Conflict if latest is no longer the release that was
// seen. Either name is empty if no release was latest.
func Unmoved(seen, now string) error {
	if seen == now {
		return nil
	}
	return fault.Conflict.Errorf("latest moved from %s to %s while this ran, and going on could undo that change; "+
		"see `acervo releases`, then run this again", cmp.Or(seen, "no release"), cmp.Or(now, "no release"))
}

// Unmoved returns a fault.Conflict if the draft is to become latest, and latest
// has moved since the maintainer began.
func (d *Draft) Unmoved() error {
	if d.NoLatest || d.Candidate { // a candidate meets latest when it is approved
		return nil
	}
	return Unmoved(*d.Latest, nameOf(d.latest))
}
