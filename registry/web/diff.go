package web

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

// A Diff is the page of the difference between two releases.
type Diff struct {
	From, To render.Published
	release.Difference
}

// Template implements Page.
func (Diff) Template() string { return "diff.html" }

// Standing implements aboutRelease.
func (d Diff) Standing() render.Standing { return d.To.Standing() }

// A CellDiff is what became of a cell of many files.
type CellDiff struct {
	FileLink
	Verb    string
	Details []string
	Changes []FileDiff
	More    int // files that differ and are not listed
}

// A FileDiff is what became of one of them.
type FileDiff struct {
	FileLink
	Verb string
}

// CellDiffs lists the cells of many files that differ.
func (d Diff) CellDiffs() (cells []CellDiff) {
	l := d.To.Language
	verbs := map[string]string{"added": l.Say("added"), "changed": l.Say("changed"), "removed": l.Say("removed")}
	link := func(verb string, a release.Artifact) FileLink {
		if verb == "removed" {
			return fileLink(d.From, a)
		}
		return fileLink(d.To, a)
	}
	for _, c := range d.Cells {
		whole, files := c.New, c.NewFiles
		if files == 0 {
			whole, files = c.Old, c.OldFiles
		}
		cell := CellDiff{FileLink: link(c.Verb(), whole), Verb: verbs[c.Verb()]}
		cell.Files = files
		if c.Verb() == "changed" {
			cell.Details = d.Details(c.Change)
		}
		changes, more := c.Files.List(filesPerPage)
		for _, file := range changes {
			cell.Changes = append(cell.Changes, FileDiff{link(file.Verb, file.Artifact), verbs[file.Verb]})
		}
		cell.More = more
		cells = append(cells, cell)
	}
	return cells
}

// Details says what changed in a file, in a phrase each.
func (d Diff) Details(c release.Change) (phrases []string) {
	l := d.To.Language
	add := func(name, before, after string) { phrases = append(phrases, name+": "+before+" → "+after) }
	if c.Old.Path != c.New.Path {
		add(l.Say("path"), c.Old.Path, c.New.Path)
	}
	if c.Old.Size != c.New.Size {
		add(l.Say("bytes"), l.Number(c.Old.Size), l.Number(c.New.Size))
	}
	for _, fact := range c.Facts {
		add(l.Say(factLabel(fact.Name)), factValue(l, fact.Old), factValue(l, fact.New))
	}
	for _, m := range c.Metrics {
		switch {
		case m.Old == nil:
			add(l.Measure(*m.New), l.Say("none"), l.Number(m.New.Value))
		case m.New == nil:
			add(l.Measure(*m.Old), l.Number(m.Old.Value), l.Say("none"))
		case m.New.Gain(*m.Old) < 0:
			add(l.Measure(*m.New), l.Number(m.Old.Value), l.Say("%s (worse)", l.Number(m.New.Value)))
		default:
			add(l.Measure(*m.New), l.Number(m.Old.Value), l.Say("%s (better)", l.Number(m.New.Value)))
		}
	}
	return phrases
}

func factValue(l render.Language, value json.RawMessage) string {
	if value == nil {
		return l.Say("none")
	}
	if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return l.Number(n)
	}
	return factText(l, strings.Trim(string(value), `"`))
}
