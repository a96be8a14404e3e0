package render

import (
	"encoding/xml"
	"slices"
	"time"

	"github.com/ingeotec/acervo/internal/release"
)

// feedLength is how many releases a feed announces. Readers poll it, and keep what they have seen.
const feedLength = 30

type atomFeed struct {
	XMLName xml.Name `xml:"http://www.w3.org/2005/Atom feed"`
	atomEntry
	Author  string      `xml:"author>name"`
	Entries []atomEntry `xml:"entry"`
}

type atomEntry struct {
	ID        string     `xml:"id"`
	Title     string     `xml:"title"`
	Link      atomLink   `xml:"link"`
	Published *time.Time `xml:"published,omitempty"`
	Updated   time.Time  `xml:"updated"`
	Summary   string     `xml:"summary,omitempty"`
}

type atomLink struct {
	Rel  string `xml:"rel,attr,omitempty"`
	Href string `xml:"href,attr"`
}

// Feed returns an Atom feed of a collection's newest releases, the newest first.
func Feed(index *release.Index, base string) ([]byte, error) {
	title, self := index.Collection, base+"/feed/"+index.Collection
	feed := atomFeed{Author: title, atomEntry: atomEntry{ID: self, Title: title, Link: atomLink{"self", self}, Updated: index.Updated}}
	for _, r := range slices.Backward(index.Releases[max(0, len(index.Releases)-feedLength):]) {
		entry := atomEntry{
			// By its contents, so that readers do not announce it again when the host moves.
			ID:    "urn:sha256:" + r.Sums.String(),
			Title: index.Collection + " " + r.Name, Link: atomLink{Href: ReleasePage(base, index.Collection, r.Name)},
			Published: &r.Published, Updated: r.Published, Summary: amount(r.Artifacts, r.Size) + ".",
		}
		if r.Yank != nil {
			entry.Title, entry.Updated = entry.Title+" (yanked)", r.Yank.Time
			entry.Summary += " Yanked: " + r.Yank.Reason
		}
		feed.Entries = append(feed.Entries, entry)
	}
	data, err := xml.MarshalIndent(feed, "", "  ")
	return slices.Concat([]byte(xml.Header), data, []byte("\n")), err
}
