package web

import (
	"net/http"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

// Collections is the front page of a daemon that has several.
type Collections struct {
	// Newest holds each one's latest release or, if all are yanked, its last.
	Newest []render.Published
}

// Template implements Page.
func (Collections) Template() string { return "collections.html" }

// Releases is one page of the list of a collection's releases.
type Releases struct {
	Collection string
	Listed     []render.Standing // newest first
	Paging
}

// Template implements Page.
func (Releases) Template() string { return "releases.html" }

// Keys is the page that shows the signing keys, and how to verify a copy.
type Keys struct {
	Keys []release.Key // newest first
	// Of is the release to verify, and Signer the key that signed it. With no
	// release, the visitor picks one of the Collections.
	Of          *render.Published
	Signer      string
	Collections []string
}

// Template implements Page.
func (Keys) Template() string { return "keys.html" }

// Standing implements aboutRelease.
func (k Keys) Standing() render.Standing { return standingOf(k.Of) }

// Welcome is the front page of a daemon with no release.
type Welcome struct{}

// Template implements Page.
func (Welcome) Template() string { return "welcome.html" }

// An Error is the page that stands in for one that cannot be shown. It tells a
// visitor how far the address was right, and leads on from there.
type Error struct {
	Status int

	// What the address names that does exist.
	Collection string
	Release    *render.Published

	// What it names that does not. At most one is set.
	NoCollection, NoRelease, NoFile string
	Withdrawn                       *Lost

	Instead *Replacement // of a file that is not there
}

// Template implements Page.
func (Error) Template() string { return "error.html" }

// Standing implements aboutRelease.
func (e Error) Standing() render.Standing { return standingOf(e.Release) }

// Passing reports whether the page may work if it is asked for again.
func (e Error) Passing() bool {
	return e.Status >= http.StatusInternalServerError || e.Status == http.StatusLocked || e.Status == http.StatusTooManyRequests
}

func standingOf(p *render.Published) render.Standing {
	if p == nil {
		return render.Standing{}
	}
	return p.Standing()
}
