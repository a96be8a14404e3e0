// Package verdict holds what `acervo reproduce` says of a release, and the
// part of that which may be recorded with it.
package verdict

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// A Verdict says whether files come from the tweets that their release names.
type Verdict string

// The verdicts.
const (
	Reproduced   Verdict = "reproduced"   // every source tweet was found, and gives the very same counts
	Consistent   Verdict = "consistent"   // what was found fits
	Inconclusive Verdict = "inconclusive" // too little was found to say
	Diverged     Verdict = "diverged"     // the tweets contradict the files
)

var byGravity = []Verdict{Reproduced, Consistent, Inconclusive, Diverged}

// Worst returns the verdict on two things together.
func Worst(a, b Verdict) Verdict {
	return byGravity[max(slices.Index(byGravity, a), slices.Index(byGravity, b), 0)]
}

// A Tally is the number of regions with each verdict.
type Tally map[Verdict]int

// Count tallies regions.
func Count(regions []Region) Tally {
	t := Tally{}
	for _, r := range regions {
		t[r.Verdict]++
	}
	return t
}

// String reads "24 consistent, 1 diverged".
func (t Tally) String() string {
	var parts []string
	for _, v := range byGravity {
		if t[v] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", t[v], v))
		}
	}
	return strings.Join(parts, ", ")
}

// A List is the kind of list of IDs that a region was judged by.
type List string

// The lists.
const (
	SourceIDs List = "source-ids"
	Sample    List = "sample"
)

// A Region is the verdict on one region, with the counts behind it. It has no
// room for a tweet's text or author.
type Region struct {
	Region  string  `json:"region"`
	Verdict Verdict `json:"verdict"`
	List    List    `json:"list,omitempty"`
	IDs     int64   `json:"ids"`
	Found   int64   `json:"found"`
	Used    int64   `json:"used"`             // of those found, the ones that the pipeline keeps for this region
	Needed  int64   `json:"needed,omitempty"` // about how many more would settle an inconclusive verdict
	Lookup  *Lookup `json:"lookup,omitempty"`
	Files   []File  `json:"files"`
}

// Lookup says why the X API did not give some of a region's tweets.
type Lookup struct {
	NotFound      int64 `json:"not_found"`
	NotAuthorized int64 `json:"not_authorized"`
	CouldNotAsk   int64 `json:"could_not_ask"`
	OverBudget    int64 `json:"over_budget"`
}

// A File grades a vocabulary, a model's dictionary (never its vectors), or the
// region's figures in corpus.json. The region's verdict is its worst grade.
type File struct {
	Path  string  `json:"path"`
	Grade Verdict `json:"verdict"`
	Fit   *Fit    `json:"fit,omitempty"`
}

// Fit gives the effect sizes behind a statistical verdict.
type Fit struct {
	// Distance is the share of tokens that would have to change for the common
	// ones to be as frequent in the tweets as in the file.
	Distance float64 `json:"distance"`
	Rank     int     `json:"rank"` // of this region, by how well its file fits
	Of       int     `json:"of"`
	Rival    string  `json:"rival,omitempty"` // the other region that fits best
	Lead     float64 `json:"lead"`            // over it, in nats a tweet
}

// A Record is what is attached to a release.
type Record struct {
	Regions []Region `json:"regions"`
}

// A Recorded is a region's verdict as the daemon holds it. The daemon never
// sees the tweets, so it is the word of whoever recorded it.
type Recorded struct {
	Region
	RecordedAt time.Time `json:"recorded_at"`
}

// A Reproduction sums up what is recorded on one release.
type Reproduction struct {
	Collection string             `json:"collection"`
	Release    string             `json:"release"`
	Regions    map[string]Verdict `json:"regions"`
	RecordedAt time.Time          `json:"recorded_at"` // of the latest
}

// Validate makes sure that a record speaks of this release, and that every
// string in it is one that the release or this package already has.
func (r Record) Validate(m *release.Manifest) error {
	if len(r.Regions) == 0 {
		return fault.Invalid.Errorf("the report has no regions")
	}
	known := func(code string) bool {
		region, ok := m.Definition.Region(code)
		return ok && region.Code == code
	}
	seen := map[string]bool{}
	for i, region := range r.Regions {
		switch {
		case !known(region.Region) || seen[region.Region]:
			return fault.Invalid.Errorf("entry %d of the report repeats a region, or names none of %s", i+1, m.Collection)
		case !slices.Contains(byGravity, region.Verdict) || !slices.Contains([]List{"", SourceIDs, Sample}, region.List):
			return fault.Invalid.Errorf("%s: the verdict or the list is not one that acervo gives", region.Region)
		case region.Used < 0 || region.Found < region.Used || region.IDs < region.Found || region.Needed < 0:
			return fault.Invalid.Errorf("%s: want 0 <= used <= found <= ids", region.Region)
		case region.Verdict == Reproduced && (region.List != SourceIDs || region.Used != region.IDs):
			return fault.Invalid.Errorf("%s: only a region whose every source tweet was used can be reproduced", region.Region)
		}
		seen[region.Region] = true
		for _, file := range region.Files {
			if _, ok := m.Artifact(file.Path); !ok || !slices.Contains(byGravity, file.Grade) || file.Fit != nil && file.Fit.Rival != "" && !known(file.Fit.Rival) {
				return fault.Invalid.Errorf("%s: a file is not in %s, or has an unknown verdict or rival", region.Region, m.Release)
			}
		}
	}
	return nil
}
