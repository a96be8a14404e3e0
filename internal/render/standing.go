package render

import (
	"slices"

	"github.com/ingeotec/acervo/internal/release"
)

// A Rank places a release among those of its collection.
type Rank string

// The ranks. A release that is newer than the latest one, and not yanked, has none.
const (
	Latest     Rank = "latest"
	Superseded Rank = "superseded"
	Yanked     Rank = "yanked"
	Candidate  Rank = "candidate"
)

// A Standing is what has become of a release since it was published. Whatever
// names a release takes its account from here.
type Standing struct {
	release.Entry
	Collection string
	Private    bool // its collection is
	Rank       Rank
	Aliases    []string // apart from latest
	Instead    string   // the latest release, if there is one and it is not this one
	Withdrawn  []WithdrawnFile

	// What can still be downloaded.
	OfferedFiles int
	OfferedSize  int64
}

// A WithdrawnFile is an artifact whose bytes are gone, and why.
type WithdrawnFile struct {
	release.Artifact
	Withdrawal release.Withdrawal
}

// StandingOf gives the standing of a release that the index lists. Of its
// artifacts, those that were not withdrawn may be left out.
func StandingOf(index *release.Index, name string, artifacts []release.Artifact) Standing {
	entry, _ := index.Resolve(name)
	s := Standing{Entry: entry, Collection: index.Collection, Private: index.Private, OfferedFiles: entry.Artifacts, OfferedSize: entry.Size}
	s.Aliases = slices.DeleteFunc(index.AliasesOf(name), func(alias string) bool { return alias == release.Latest })

	latest := index.Aliases[release.Latest]
	position := func(name string) int {
		return slices.IndexFunc(index.Releases, func(e release.Entry) bool { return e.Name == name })
	}
	switch {
	case entry.Candidate:
		s.Rank = Candidate
	case entry.Yank != nil:
		s.Rank = Yanked
	case name == latest:
		s.Rank = Latest
	case position(name) < position(latest):
		s.Rank = Superseded
	}
	if name != latest {
		s.Instead = latest
	}

	for _, a := range artifacts {
		if withdrawal, ok := index.Withdrawn(a.Digest); ok {
			s.Withdrawn = append(s.Withdrawn, WithdrawnFile{a, withdrawal})
			s.OfferedFiles--
			s.OfferedSize -= a.Size
		}
	}
	return s
}

// Standing gives the release's standing.
func (p Published) Standing() Standing { return StandingOf(p.Index, p.Release, p.Artifacts) }

// Intact reports whether none of a cell's files is withdrawn. With one gone, the cell counts as withdrawn.
func (p Published) Intact(filling release.Filling) bool {
	return !slices.ContainsFunc(filling.Files, func(a release.Artifact) bool { return p.Withdrawal(a) != nil })
}

// Counterpart finds what this release offers in the place of an artifact from
// another release: the file of that path, or else what fills its cell.
func (p Published) Counterpart(other release.Artifact) (release.Artifact, bool) {
	if a, ok := p.Artifact(other.Path); ok {
		return a, p.Withdrawal(a) == nil
	}
	filling, ok := p.Filling(other.Cell)
	return filling.Artifact, ok && p.Intact(filling)
}
