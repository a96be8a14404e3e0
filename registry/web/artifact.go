package web

import (
	"bytes"
	"html/template"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/client/pull"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

// An Artifact is the page of one file of a release, or of a cell of many.
type Artifact struct {
	render.Published
	File    release.Artifact // for a cell of many, what stands for them
	Cell    release.Filling  // what fills the file's cell
	Page    int              // which part of a long list of files is shown, from 1
	Card    *card.Card       // nil if it has none
	Scores  render.Scores    // of its model, by release
	Preview check.Preview
	Mirrors []api.ReleaseMirror
	History []Version
	Instead *Replacement // if the file is withdrawn, or its release is not the latest
}

// A Version is a release that gave the file's cell new bytes.
type Version struct {
	catalog.Version
	Standing  render.Standing
	Withdrawn bool
}

// Template implements Page.
func (Artifact) Template() string { return "artifact.html" }

// IsCell reports whether the page is about all the files of a cell of many.
func (a Artifact) IsCell() bool { return a.Cell.Many() && a.File.Path == a.Cell.Path }

// IsPart reports whether it is about one of them.
func (a Artifact) IsPart() bool { return a.Cell.Many() && !a.IsCell() }

// files lists those that the page is about.
func (a Artifact) files() release.Files {
	if a.IsCell() {
		return a.Cell.Files
	}
	return release.Files{a.File}
}

// Gone returns the withdrawal of the file, or of the first of the cell's files that has one, or nil.
func (a Artifact) Gone() *release.Withdrawal {
	for _, file := range a.files() {
		if w := a.Withdrawal(file); w != nil {
			return w
		}
	}
	return nil
}

// RankOf returns that of another release of the collection.
func (a Artifact) RankOf(name string) render.Rank { return render.StandingOf(a.Index, name, nil).Rank }

// Gets returns the ways to download what the page is about.
func (a Artifact) Gets() []render.Snippet {
	if a.IsCell() {
		return a.Fetches(a.Cell.Files, pull.FilterOf(a.Cell.Cell).Flags())
	}
	return a.Downloads(a.File)
}

const filesPerPage = 200

// A Listing is one page of a cell's files.
type Listing struct {
	Files []ListedFile
	Paging
}

// A ListedFile is a file under its place within its cell.
type ListedFile struct {
	FileLink
	Place string
}

// Listing returns the page of the cell's files that was asked for.
func (a Artifact) Listing() Listing {
	files, paging := PageOf(a.Cell.Files, a.Page, filesPerPage)
	listing := Listing{Paging: paging}
	for _, file := range files {
		listing.Files = append(listing.Files, ListedFile{fileLink(a.Published, file), a.Definition.PlaceOf(file.Cell, file.Path)})
	}
	return listing
}

// A Note is a finding, with the reason if it was waived.
type Note struct {
	release.Finding
	Waiver string
	// Meaning says what the rule found, for a reader whose language is not that of Message.
	Meaning string
}

// Notes lists what the checks said of the file, or of the cell and its files,
// when it was published. The manifest has any past a page's worth.
func (a Artifact) Notes() (notes []Note) {
	files := a.files()
	for _, f := range a.Findings {
		if _, ours := release.Find(files, f.Path); !ours && f.Path != a.Cell.Path {
			continue
		}
		note := Note{Finding: f, Meaning: a.Language.Phrases[f.Rule]}
		if i := slices.IndexFunc(a.Waivers, func(w release.Waiver) bool { return w.Covers(f) }); i >= 0 {
			note.Waiver = a.Waivers[i].Reason
		}
		notes = append(notes, note)
		if len(notes) == filesPerPage {
			break
		}
	}
	return notes
}

// Facts lists the file's facts under their names for the reader.
func (a Artifact) Facts() []release.Fact {
	facts := a.File.Facts.List()
	for i, fact := range facts {
		facts[i].Name = a.Language.Say(factLabel(fact.Name))
		facts[i].Text = factText(a.Language, fact.Text)
	}
	return facts
}

// factText puts JSON's truth values into words, and leaves any other text as the file has it.
func factText(l render.Language, text string) string {
	switch text {
	case "true":
		return l.Say("yes")
	case "false":
		return l.Say("no")
	default:
		return text
	}
}

// factLabel turns a fact's name in a manifest into English: "min count" for training.min_count.
func factLabel(name string) string {
	return strings.ReplaceAll(name[strings.LastIndexByte(name, '.')+1:], "_", " ")
}

// Neighbours lists the region's other cells.
func (a Artifact) Neighbours() []FileLink {
	return cellLinks(a.Published, func(other release.Filling) bool { return other.Region == a.File.Region && other.Cell != a.File.Cell })
}

// TopWords returns the start of a vocabulary's preview.
func (a Artifact) TopWords() []check.WordCount {
	return a.Preview.Words[:min(len(a.Preview.Words), 30)]
}

// A Month is a column of the chart of tweets by month.
type Month struct {
	check.MonthCount
	X, Width, Y, Height string
	Year                string // on the first month of each
}

// Months lays the chart out, with a gap for each month that has no tweet.
func (a Artifact) Months() (months []Month) {
	counts := a.Preview.Months
	if len(counts) == 0 {
		return nil
	}
	serial := func(m check.MonthCount) int64 {
		t, _ := time.Parse("2006-01", m.Month)
		return int64(t.Year()*12 + int(t.Month()))
	}
	first := serial(counts[0])
	span := serial(counts[len(counts)-1]) - first + 1
	var most int64
	for _, m := range counts {
		most = max(most, m.Count)
	}
	for i, m := range counts {
		// Columns are 80% as wide as their place, and leave 15% of the height for the years.
		month := Month{m, percent(serial(m)-first, span), percent(8, 10*span), percent(85*(most-m.Count), 100*most), percent(85*m.Count, 100*most), ""}
		if i == 0 || counts[i-1].Month[:4] != m.Month[:4] {
			month.Year = m.Month[:4]
		}
		months = append(months, month)
	}
	return months
}

// sanitiser lets through text, links and tables. Pictures would load from other hosts.
var sanitiser = sync.OnceValue(func() *bluemonday.Policy {
	policy := bluemonday.NewPolicy()
	policy.AllowStandardURLs()
	policy.AllowAttrs("href").OnElements("a")
	policy.AllowElements("h1", "h2", "h3", "h4", "h5", "h6", "p", "br", "hr", "em", "strong", "del", "code", "pre", "blockquote")
	policy.AllowLists()
	policy.AllowTables()
	return policy
})

// CardHTML returns the card's body, sanitised.
func (a Artifact) CardHTML() (template.HTML, error) {
	var html bytes.Buffer
	err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(a.Card.Body), &html)
	// The page has its own first heading.
	demoted := strings.NewReplacer("<h1>", "<h3>", "</h1>", "</h3>", "<h2>", "<h4>", "</h2>", "</h4>", "<h3>", "<h5>", "</h3>", "</h5>")
	return template.HTML(demoted.Replace(sanitiser().Sanitize(html.String()))), err
}
