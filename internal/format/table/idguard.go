package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/check"
)

// An IDGuard judges what stands beside tweet IDs, in rows from any source. It
// does not guess at what text or a name looks like: a column passes only if all
// of it is times, codes, small numbers or a few short labels. A table with no
// column of tweet IDs passes, unless it has Twitter's own heading for authors.
//
// Give it each row with Add, and then call Refuses. A format that uses it lists RuleTweetText and RuleUnproven.
type IDGuard struct {
	columns    []*column
	known      *column // the column of IDs, if the format knows it
	headed     bool
	alert      bool // some column may hold IDs or authors
	rows       int64
	newFault   bool // a column has been condemned since the last look
	certain    bool // no later row can clear the table
	suspicious bool // AddCell has found a column that is largely tweet IDs
}

// NewIDGuard returns a guard for a table with these headings, or with none.
func NewIDGuard(headings []string) *IDGuard {
	g := &IDGuard{headed: len(headings) > 0, alert: len(headings) == 0}
	for _, heading := range headings {
		g.AddColumn(heading)
	}
	return g
}

// AddColumn appends a column, for tables such as JSON Lines, in which any row may bring
// a new one, and returns its position. In the zero IDGuard, one with no heading may hold IDs.
func (g *IDGuard) AddColumn(heading string) int {
	c := newColumn(Name(heading))
	c.mayBeIDs = !g.headed && heading == "" || idHeading().MatchString(c.heading)
	g.columns = append(g.columns, c)
	g.alert = g.alert || c.mayBeIDs || c.namesAuthors
	return len(g.columns) - 1
}

// knowIDs says which column holds tweet IDs, whatever its cells look like.
func (g *IDGuard) knowIDs(at int) {
	g.widen(at + 1)
	g.known, g.alert = g.columns[at], true
}

func (g *IDGuard) widen(width int) {
	for len(g.columns) < width {
		g.AddColumn("")
	}
}

// Watching reports whether rows matter under the headings so far. If not, they need not be decoded.
func (g *IDGuard) Watching() bool { return g.alert }

// Add takes a row's cells as text, with "" for a null and JSON for a list or an
// object. It keeps none of them. It returns false once the table is sure to be
// refused, so that reading can stop.
func (g *IDGuard) Add(cells []string, line int64) bool {
	if !g.alert || len(cells) == 1 && len(g.columns) == 1 {
		return true // a plain list of IDs, which must be quick
	}
	// Only the rows before this one are judged, since the last may have been cut short.
	if g.newFault && (g.known != nil || g.rows >= rowsToTellIDs) {
		g.newFault = false
		g.certain = g.certain || g.offender((*column).condemned) >= 0
	}
	g.rows++
	g.widen(len(cells))
	for i, cell := range cells {
		if c := g.columns[i]; cell != "" && c != g.known {
			c.add(cell, line, g.rows)
			g.newFault = g.newFault || c.condemned() && c.faultRow == g.rows
		}
	}
	return !g.certain
}

// Refuses reports whether the rows may not be published. If so, it gives the
// file a finding that quotes no cell, in place of all others, which might.
func (g *IDGuard) Refuses(f *check.File) bool {
	if g.offender(func(c *column) bool { return c.ofTweets && c.condemned() }) >= 0 {
		return g.refusesUnder(RuleTweetText, f)
	}
	return g.refusesUnder(RuleUnproven, f)
}

func (g *IDGuard) refusesUnder(rule *check.Rule, f *check.File) bool {
	if f.Partial && !g.certain {
		return false
	}
	line, fault := g.Fault()
	return fault != "" && forbid(&f.Report, rule, line, "%s", fault)
}

// Fault says why the rows may not be published, without quoting a cell, or returns "".
func (g *IDGuard) Fault() (line int64, fault string) {
	at := g.offender((*column).condemned)
	if at < 0 {
		at = g.offender((*column).tooVaried)
	}
	if at < 0 {
		return 0, ""
	}
	c := g.columns[at]
	name := fmt.Sprint("column ", at+1)
	if c.heading != "" {
		name = "the column " + Show(c.heading)
	}
	held := cmp.Or(c.fault, "words that do not repeat as labels do")
	return cmp.Or(c.faultLine, c.firstRareLine()), fmt.Sprintf("%s holds %s, so it may quote tweets or identify their authors", name, held)
}

// offender returns the first column beside tweet IDs that is guilty, or -1.
func (g *IDGuard) offender(guilty func(*column) bool) int {
	ids := g.known
	if at := slices.IndexFunc(g.columns, (*column).holdsIDs); ids == nil && at >= 0 {
		ids = g.columns[at]
	}
	if ids == nil {
		return g.authorsBesideText()
	}
	return slices.IndexFunc(g.columns, func(c *column) bool { return c != ids && guilty(c) })
}

// authorsBesideText finds the column of authors in a table of tweets that has lost its IDs.
func (g *IDGuard) authorsBesideText() int {
	if !slices.ContainsFunc(g.columns, func(c *column) bool { return strings.HasSuffix(c.heading, "text") }) {
		return -1
	}
	return slices.IndexFunc(g.columns, func(c *column) bool { return c.namesAuthors && c.condemned() })
}

// rowsToTellIDs is enough that 64-bit hashes do not all pass for tweet IDs by chance.
const rowsToTellIDs = 30

var (
	// idHeading matches the headings under which numbers of the right size are taken for tweet IDs.
	idHeading = lazy.Regexp(`^(ids?|id_str|tweet|(tweet|tuit|status|twitter)[._]?ids?(_str)?|id_?(del?_)?(tweet|tuit))$`)
	// roundedID matches what a spreadsheet or a float64 leaves of a tweet ID.
	roundedID = lazy.Regexp(`^\d[.,]\d+[eE]\+?1[678]$`)
)

// IsTweetID reports whether a cell holds a number that a tweet from December 2010 to 2032 could have.
func IsTweetID(cell string) bool {
	digits := strings.TrimSuffix(strings.TrimPrefix(cell, "'"), ".0")
	if !allDigits(digits) {
		return len(cell) > 5 && (cell[1] == '.' || cell[1] == ',') && roundedID().MatchString(cell)
	}
	return digits[0] != '0' && (len(digits) == 17 || len(digits) == 18 || len(digits) == 19 && digits[0] < '3')
}

func allDigits(text string) bool {
	for _, b := range []byte(text) {
		if b < '0' || b > '9' {
			return false
		}
	}
	return text != ""
}
