package render

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/base/loopback"
	"github.com/ingeotec/acervo/internal/base/transport"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Published is a release as one daemon offers it.
type Published struct {
	*release.Manifest `json:"manifest"`
	Index             *release.Index `json:"index"` // the collection's, for what has been yanked or withdrawn since
	Base              string         `json:"base"`  // the daemon's URL, with no final slash
	Formats           check.Formats  `json:"-"`     // needed for cards, lines to paste and media types

	// Language is the reader's. Later holds the collection's newer definitions,
	// which may have translations that the release's own lacks.
	Language Language                 `json:"-"`
	Later    []*collection.Collection `json:"-"`
	// Today is the collection as it is now defined, if that is known.
	Today *collection.Collection `json:"today,omitempty"`
}

// Text returns the collection's current title and description for the reader.
func (p Published) Text() collection.Text {
	return cmp.Or(p.Today, p.Definition).TextIn(p.Language.Code, p.Later...)
}

// KindText returns a kind's title and description for the reader.
func (p Published) KindText(kind string) collection.KindText {
	return p.Definition.KindTextIn(p.Language.Code, kind, p.Later...)
}

// RegionName returns a region's name for the reader.
func (p Published) RegionName(code string) string { return p.Language.Region(p.Definition, code) }

// ReleasePage returns the address of a release's web page.
func ReleasePage(base, collection, name string) string {
	return base + "/releases/" + collection + "/" + name
}

// ArtifactPage returns the address of the web page of a file, or of a cell of many, under that of its release.
func ArtifactPage(releasePage, path string) string {
	return releasePage + "/files/" + transport.EscapePath(strings.TrimPrefix(path, "./"))
}

// PageURL returns the address of the release's web page.
func (p Published) PageURL() string { return ReleasePage(p.Base, p.Collection, p.Release) }

// FileURL returns the address of one of the release's files.
func (p Published) FileURL(path string) string {
	return p.Base + transport.EscapePath("/files/"+p.Collection+"/"+p.Release+"/"+path)
}

// Entry returns the release as the index lists it.
func (p Published) Entry() release.Entry {
	entry, _ := p.Index.Resolve(p.Release) // a published release is in its index
	return entry
}

// Offered lists the artifacts that have not been withdrawn.
func (p Published) Offered() []release.Artifact {
	return slices.DeleteFunc(slices.Clone(p.Artifacts), func(a release.Artifact) bool { return p.Withdrawal(a) != nil })
}

// Reaches reports whether those who can follow links to Base can follow this one too.
func (p Published) Reaches(link string) bool {
	return link != "" && (!loopback.URL(link) || loopback.URL(p.Base))
}

// License returns the collection's licence, spelled as people know it.
func (p Published) License() string { return cmp.Or(p.SPDX(), p.Definition.License) }

// SPDX returns the licence's SPDX id, or "" if none is known.
func (p Published) SPDX() string { return spdx(p.Definition.License) }

// DOIURL returns the address of the release's DOI, or "" if it has none.
func (p Published) DOIURL() string { return release.DOIURL(p.Entry().DOI) }

// Withdrawal returns the withdrawal of an artifact's bytes, or nil.
func (p Published) Withdrawal(a release.Artifact) *release.Withdrawal {
	if w, ok := p.Index.Withdrawn(a.Digest); ok {
		return &w
	}
	return nil
}

func (p Published) title() string { return cmp.Or(p.Definition.Title, p.Collection) }

func (p Published) date() string { return p.Published.UTC().Format(time.DateOnly) }

// amount says how much a release holds.
func amount(files int, size int64) string {
	return words.Count(files, "file") + ", " + words.Bytes(size)
}

// Fenced returns lines of code as a Markdown block.
func Fenced(language, code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimSuffix(code, "\n") + "\n" + fence + "\n"
}
