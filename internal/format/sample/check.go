package sample

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/format/table"
)

var (
	ruleNotAnID = check.ErrorRule("sample/not-an-id", "A row of a list of tweet IDs holds something other than digits, such as scientific notation.",
		"export the IDs again from their source, as text")
	ruleUnnamedColumn = check.AbsoluteRule("sample/unnamed-column", "A list of tweet IDs has no header, and a column of words that may be tweet text or name users.",
		"keep only the IDs, or add a header")
	ruleUnknownColumn = check.WarningRule("sample/unknown-column", "A list of tweet IDs has words under a heading that does not say that they are harmless, as lang, country or created_at do.",
		"remove the column, unless you are sure that it neither quotes tweets nor names users")
	ruleDuplicateID = check.WarningRule("sample/duplicate-id", "A tweet ID stands in a list more than once.", "remove the repeats")
	ruleOutOfYears  = check.WarningRule("sample/outside-years", "A tweet ID's time lies outside the collection's years.",
		"remove those IDs, or correct the years in the collection")
)

type idSketch struct {
	Months []check.MonthCount `json:"months"`
	// Marks are the IDs with the least hashes. Lists that overlap share some.
	Marks []int64 `json:"marks,omitempty"`
}

const markCount = 2000

func inspectIDs(f *check.File) {
	var (
		rows, repeats, last int64
		rising              = true
		seen                = table.SeenSetFor(f.Subject)
		rounding            roundingWatch
		months              = calendar{zone: f.Tweets.Zone(), counts: map[string]*int64{}}
		marks               = bounded.Shortlist[int64]{Size: markCount, Compare: func(a, b int64) int { return cmp.Compare(bounded.Scramble(a), bounded.Scramble(b)) }}
	)
	open := func(t *table.Reader) (*Reader, error) {
		r, err := NewReader(t)
		if err == nil {
			reportWordsBeside(f, t, r.Column)
		}
		return r, err
	}
	whole := table.Inspect(f, open, ruleNotAnID, func(id, line int64) {
		if id == last || !seen.Add(bounded.Scramble(id)) {
			repeats++
			f.Add(ruleDuplicateID, line, "the ID %d repeats an earlier row", id)
		} else {
			rounding.add(id, line)
			if f.Format == SourceName && marks.Admits(id) {
				marks.Add(id)
			}
		}
		year := months.add(id)
		if year < f.Tweets.FirstYear || year > cmp.Or(f.Tweets.LastYear, year) {
			f.Add(ruleOutOfYears, line, "the ID %d is from %s, outside the collection's years", id, months.name)
		}
		rows++
		rising = rising && id >= last
		last = id
	})
	if !whole {
		return
	}
	rounding.report(&f.Report)
	facts := Facts{IDs: rows}
	if rising || !seen.Forgot() { // otherwise some repeats may have been missed
		facts.Duplicates = &repeats
	}
	f.Facts = facts
	f.Sketch = idSketch{months.list(), marks.List()}
}

// harmlessColumn matches the headings of a tweet's time, place, language and label.
var harmlessColumn = lazy.Regexp(`(^|[._])(created|date|datetime|time|timestamp|month|fecha|hora|country|pa[ií]s|regi[oó]n|place|lang|language|idioma|label|etiqueta|class|split)($|[._])`)

// reportWordsBeside looks in the first rows for words outside the column of
// IDs, which may be texts too short for the guard of tables, or bare user names.
func reportWordsBeside(f *check.File, t *table.Reader, ids int) {
	columns := t.Columns()
	for _, line := range t.Head() {
		cells := t.Split(line)
		if ids >= len(cells) || !table.IsNumber(cells[ids]) {
			continue // a note, which is reported as no ID
		}
		for i, cell := range cells {
			switch {
			case !hasWords(cell):
			case len(columns) == 0:
				f.Add(ruleUnnamedColumn, line.Number, "there is no header, and the rows hold words beside the IDs")
				return
			case i < len(columns) && !harmlessColumn().MatchString(columns[i]):
				f.Add(ruleUnknownColumn, line.Number, "column %d holds words, which would be published with the IDs", i+1)
				return
			}
		}
	}
}

// hasWords looks for any letter but the e of scientific notation.
func hasWords(cell string) bool {
	return strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLetter(r) && r != 'e' && r != 'E' })
}

// A calendar counts IDs by month. It remembers the last ID's month, which is
// nearly always the next one's too.
type calendar struct {
	zone   *time.Location
	counts map[string]*int64

	name     string
	year     int
	from, to int64 // IDs
	count    *int64
}

// add returns the ID's year.
func (c *calendar) add(id int64) int {
	if id < c.from || id >= c.to {
		sent, dated := Time(id)
		year, month, _ := sent.In(c.zone).Date()
		start := time.Date(year, month, 1, 0, 0, 0, 0, c.zone)
		c.name, c.year = start.Format("2006-01"), year
		if !dated {
			c.name = "before November 2010"
			c.to = 0
			return year
		}
		c.from, c.to = max(FirstID(start), LastSerial+1), FirstID(start.AddDate(0, 1, 0))
		c.count = c.counts[c.name]
		if c.count == nil {
			c.count = new(int64)
			c.counts[c.name] = c.count
		}
	}
	*c.count++
	return c.year
}

func (c *calendar) list() (months []check.MonthCount) {
	for _, name := range slices.Sorted(maps.Keys(c.counts)) {
		months = append(months, check.MonthCount{Month: name, Count: *c.counts[name]})
	}
	return months
}
