package render

import (
	"encoding/xml"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/internal/release"
)

// FeedLength is how many releases a feed announces. Readers poll it, and keep what they have seen.
const FeedLength = 30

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
	Content   string     `xml:"content,omitempty"` // with no type, readers take it for plain text
}

type atomLink struct {
	Rel  string `xml:"rel,attr,omitempty"`
	Href string `xml:"href,attr"`
}

// Feed returns an Atom feed of the newest of a collection's releases, which come newest first.
// Their notes are given by name.
func Feed(index *release.Index, releases []Standing, notes map[string]string, base string, l Language) ([]byte, error) {
	title, self := index.Collection, base+"/feed/"+index.Collection
	feed := atomFeed{Author: title, atomEntry: atomEntry{ID: self, Title: title, Link: atomLink{"self", self}, Updated: index.Updated}}
	for _, s := range releases[:min(len(releases), FeedLength)] {
		entry := feedEntry(s, base, l)
		if text := notes[s.Name]; text != "" {
			entry.Content = text + "\n\n" + entry.Summary // many readers show it in the summary's place
		}
		feed.Entries = append(feed.Entries, entry)
	}
	data, err := xml.MarshalIndent(feed, "", "  ")
	return slices.Concat([]byte(xml.Header), data, []byte("\n")), err
}

func feedEntry(s Standing, base string, l Language) atomEntry {
	title := s.Collection + " " + s.Name
	summary := []string{l.Say("Files: %d", s.OfferedFiles) + ", " + l.Size(s.OfferedSize)}
	changes := []time.Time{s.Published}
	if s.Yank != nil {
		title += " (" + l.Say("yanked") + ")"
		summary = append(summary, l.Say("%s was yanked on %s.", s.Name, l.Date(s.Yank.Time))+" "+s.Yank.Reason)
		changes = append(changes, s.Yank.Time)
	}
	if s.Instead != "" {
		summary = append(summary, l.Say("Use %s instead.", s.Instead))
	}
	for _, file := range s.Withdrawn {
		summary = append(summary, l.Say("%s was withdrawn on %s.", file.Path, l.Date(file.Withdrawal.Time))+" "+file.Withdrawal.Reason)
		changes = append(changes, file.Withdrawal.Time)
	}
	return atomEntry{
		// By its contents, so that readers do not announce it again when the host moves.
		ID:        "urn:sha256:" + s.Sums.String(),
		Title:     title,
		Link:      atomLink{Href: ReleasePage(base, s.Collection, s.Name)},
		Published: &s.Published,
		Updated:   slices.MaxFunc(changes, time.Time.Compare),
		Summary:   strings.Join(summary, " · "),
	}
}
