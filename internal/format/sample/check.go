package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleNotAnID = errorRule("sample/not-an-id", "A row of a list of tweet IDs holds something other than digits, such as scientific notation.",
		"export the IDs again from their source, as text")
	ruleUnnamedColumn = absoluteRule("sample/unnamed-column", "A list of tweet IDs has no header, and a column of words that may be tweet text or name users.",
		"keep only the IDs, or add a header")
	ruleUnknownColumn = warningRule("sample/unknown-column", "A list of tweet IDs has words under a heading that does not say that they are harmless, as lang, country or created_at do.",
		"remove the column, unless you are sure that it neither quotes tweets nor names users")
	ruleDuplicateID = warningRule("sample/duplicate-id", "A tweet ID stands in a list more than once.", "remove the repeats")
	ruleOutOfYears  = warningRule("sample/outside-years", "A tweet ID's time lies outside the collection's years.",
		"remove those IDs, or correct the years in the collection")
)

var (
	sampleChecker    = checker{inspect: inspectIDs, between: samplesAreDisjoint}
	sourceIDsChecker = checker{inspect: inspectIDs, between: sourceIDsBetween}
)

// A MonthCount is the number of tweets sent in a month, such as "2018-10".
type MonthCount struct {
	Month string `json:"month"`
	Count int64  `json:"count"`
}

type idSketch struct {
	Months []MonthCount `json:"months"`
	// Marks are the IDs with the least hashes. Lists that overlap share some.
	Marks []int64 `json:"marks,omitempty"`
}

const markCount = 2000

func inspectIDs(f *file) {
	var (
		rows, repeats, last int64
		rising              = true
		seen                = seenSetFor(f.Subject)
		rounding            roundingWatch
		months              = calendar{zone: f.Tweets.Zone(), counts: map[string]*int64{}}
		marks               = shortlist[int64]{size: markCount, compare: func(a, b int64) int { return cmp.Compare(scramble(a), scramble(b)) }}
	)
	open := func(t *table.Reader) (*sample.Reader, error) {
		r, err := sample.NewReader(t)
		if err == nil {
			reportWordsBeside(f, t, r.Column)
		}
		return r, err
	}
	whole := inspectTable(f, open, ruleNotAnID, func(id, line int64) {
		if id == last || !seen.add(scramble(id)) {
			repeats++
			f.add(ruleDuplicateID, line, "the ID %d repeats an earlier row", id)
		} else {
			rounding.add(id, line)
			if f.Format == collection.SourceIDs && marks.admits(id) {
				marks.add(id)
			}
		}
		if year := months.add(id); year < f.Tweets.FirstYear || year > cmp.Or(f.Tweets.LastYear, year) {
			f.add(ruleOutOfYears, line, "the ID %d is from %s, outside the collection's years", id, months.name)
		}
		rows, rising, last = rows+1, rising && id >= last, id
	})
	if !whole {
		return
	}
	rounding.report(&f.report)
	f.facts.IDs, f.sketch = rows, idSketch{months.list(), marks.list()}
	if rising || !seen.forgot {
		f.facts.Duplicates = &repeats
	}
}

// harmlessColumn matches the headings of a tweet's time, place, language and label.
var harmlessColumn = lazy.Regexp(`(^|[._])(created|date|datetime|time|timestamp|month|fecha|hora|country|pa[ií]s|regi[oó]n|place|lang|language|idioma|label|etiqueta|class|split)($|[._])`)

// reportWordsBeside looks in the first rows for words outside the column of
// IDs, which may be texts too short for a tweetGuard, or bare user names.
func reportWordsBeside(f *file, t *table.Reader, ids int) {
	columns := t.Columns()
	for _, line := range t.Head() {
		cells := t.Split(line)
		if ids >= len(cells) || !isNumber(cells[ids]) {
			continue // a note, which is reported as no ID
		}
		for i, cell := range cells {
			switch {
			case !hasWords(cell):
			case len(columns) == 0:
				f.add(ruleUnnamedColumn, line.Number, "there is no header, and the rows hold words beside the IDs")
				return
			case i < len(columns) && !harmlessColumn().MatchString(columns[i]):
				f.add(ruleUnknownColumn, line.Number, "column %d holds words, which would be published with the IDs", i+1)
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
		sent, dated := sample.Time(id)
		year, month, _ := sent.In(c.zone).Date()
		start := time.Date(year, month, 1, 0, 0, 0, 0, c.zone)
		c.name, c.year = start.Format("2006-01"), year
		if !dated {
			c.name, c.to = "before November 2010", 0
			return year
		}
		c.from, c.to = max(sample.FirstID(start), sample.LastSerial+1), sample.FirstID(start.AddDate(0, 1, 0))
		if c.count = c.counts[c.name]; c.count == nil {
			c.count = new(int64)
			c.counts[c.name] = c.count
		}
	}
	*c.count++
	return c.year
}

func (c *calendar) list() (months []MonthCount) {
	for _, name := range slices.Sorted(maps.Keys(c.counts)) {
		months = append(months, MonthCount{name, *c.counts[name]})
	}
	return months
}
