package sample

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/format/table"
)

var (
	ruleNotAnID = check.ErrorRule("sample/not-an-id", "A row of a list of tweet IDs holds something other than digits, such as scientific notation.",
		"export the IDs again from their source, as text")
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

// inspectIDs quotes no ID in a finding: findings stay in the signed manifest after a list is withdrawn.
func inspectIDs(f *check.File) {
	var (
		rows, repeats, last int64
		rising              = true
		seen                = table.SeenSetFor(f.Subject)
		rounding            roundingWatch
		months              = calendar{zone: f.Tweets.Zone(), counts: map[string]*int64{}}
		marks               = bounded.Shortlist[int64]{Size: markCount, Compare: func(a, b int64) int { return cmp.Compare(bounded.Scramble(a), bounded.Scramble(b)) }}
	)
	whole := table.Inspect(f, NewReader, ruleNotAnID, func(id, line int64) {
		if id == last || !seen.Add(bounded.Scramble(id)) {
			repeats++
			f.Add(ruleDuplicateID, line, "the ID repeats an earlier row")
		} else {
			rounding.add(id, line)
			if f.Format == SourceName && marks.Admits(id) {
				marks.Add(id)
			}
		}
		year := months.add(id)
		if year < f.Tweets.FirstYear || year > cmp.Or(f.Tweets.LastYear, year) {
			f.Add(ruleOutOfYears, line, "the ID is from %s, outside the collection's years", months.name)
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
