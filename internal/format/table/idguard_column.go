package table

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

// What "a few short labels" means.
const (
	maxLabels      = 200
	maxLabelLength = 40 // characters
	maxLabelWords  = 4
	maxRareLabels  = 3 // that stand in one row alone; each thousand rows allow one more
)

// largestCount is below nearly every user's ID.
const largestCount = 999_999

// month matches a month's name in English or Spanish, whole or cut short.
const month = `(?i:jan|ene|feb|mar|a[pb]r|may|jun|jul|aug|ago|sep|oct|nov|d[ei]c)\pL{0,7}\.?`

var (
	// personalHeading matches the headings of places, and those of users that tweetColumn lacks.
	personalHeading = lazy.Regexp(`(^|[._])(lat|lon|lng|latitude?|longitude?|coordinates|coords|coordenadas)$|^(from_|in_reply_to_)?usr(\..*|_?(id|id_str|name|handle))?$`)
	labelHeading    = lazy.Regexp(`(^|[._])(country|pa[ií]s|regi[oó]n|lang|language|idioma|labels?|etiqueta|class|clase|split|sentiment|polarity)($|[._])`)
	// numberHeading matches the headings that explain a large number: a time, a count or another tweet's ID.
	numberHeading = lazy.Regexp(`(^|[._])(created|date|datetime|time|timestamp|fecha|count|likes|retweets|views)($|[._])|(status|tweet|conversation)_?id(_str)?$`)

	codeCell = lazy.Regexp(`^([a-z]{2}|[A-Z]{2})([-_]([A-Za-z]{2}|[A-Z]{3}|\d{3}))?$`)
	timeCell = lazy.Regexp(`^(\d{4}[-/]\d\d?([-/]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|(\pL{3},? )?(\d\d?[- ]` + month + `[- ]\d{2,4}|` + month + ` \d\d?(,? \d{4},?)?))?` +
		`([T ]?\d\d?:\d\d(:\d\d([.,]\d+)?)?( [AP]M)?( ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?))*( \d{4})?)?$`)
)

// A column is what an IDGuard has learnt of one.
type column struct {
	heading string
	// What the heading says.
	mayBeIDs, namesAuthors, ofTweets, personal, ofLabels, ofLargeNumbers bool

	cells, ids          int64 // that are not empty
	labels              map[string]*label
	fault               string // what it holds that is not harmless
	faultLine, faultRow int64
}

type label struct{ rows, firstLine int64 }

func newColumn(heading string) *column {
	return &column{
		heading:        heading,
		namesAuthors:   strings.HasSuffix(heading, "screen_name") || strings.HasSuffix(heading, "screenname"),
		ofTweets:       heading != "tweet" && tweetColumn().MatchString(heading),
		personal:       personalHeading().MatchString(heading),
		ofLabels:       labelHeading().MatchString(heading),
		ofLargeNumbers: numberHeading().MatchString(heading) || idHeading().MatchString(heading),
		labels:         map[string]*label{},
	}
}

// count notes whether a cell that is not empty is a tweet's ID.
func (c *column) count(cell string) {
	c.cells++
	if c.mayBeIDs && IsTweetID(cell) {
		c.ids++
	}
}

// add counts and judges a cell that is not empty. row counts from 1.
func (c *column) add(cell string, line, row int64) {
	c.count(cell)
	if c.condemned() {
		return
	}
	if c.fault = c.faultOf(cell, line, row); c.fault != "" {
		c.faultLine, c.faultRow = line, row
		c.labels = nil
	}
}

// faultOf says what keeps a cell from being harmless, or returns "".
func (c *column) faultOf(cell string, line, row int64) string {
	if c.ofTweets || c.personal {
		return "text, users or places, by its heading"
	}
	if known := c.labels[cell]; known != nil {
		known.rows++
		return ""
	}
	if x, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
		return c.faultOfNumber(x, row)
	}
	switch {
	case codeCell().MatchString(cell), timeCell().MatchString(cell):
		return ""
	case !isShortLabel(cell):
		return "more than a time, a code or a short label"
	case len(c.labels) == maxLabels:
		return "too many different words to be labels"
	}
	c.labels[strings.Clone(cell)] = &label{rows: 1, firstLine: line}
	return ""
}

func (c *column) faultOfNumber(x float64, row int64) string {
	size := math.Abs(x)
	hundredths := size * 100
	switch {
	case c.ofLargeNumbers, math.IsNaN(x), math.IsInf(x, 0):
		return ""
	case size > float64(largestCount+row): // it may number the rows
		return "numbers as long as users' IDs"
	case size > 1 && size <= 180 && math.Abs(hundredths-math.Round(hundredths)) > 1e-3:
		return "numbers with more than two decimals, as coordinates have"
	}
	return ""
}

func isShortLabel(cell string) bool {
	if utf8.RuneCountInString(cell) > maxLabelLength || strings.Contains(cell, "@") || strings.Contains(cell, "://") {
		return false
	}
	words := strings.FieldsFunc(cell, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	return len(words) <= maxLabelWords
}

// holdsIDs allows a tenth of the cells to be something else, such as NA.
func (c *column) holdsIDs() bool { return c.ids > 0 && c.ids*10 >= c.cells*9 }

// condemned reports whether some cell was not harmless.
func (c *column) condemned() bool { return c.fault != "" }

// tooVaried reports, at the end of a table, whether too many of the column's
// words stand in one row alone, as names and short texts do. Under a heading
// for labels, a table may be too short for any to repeat.
func (c *column) tooVaried() bool {
	var rare int64
	for _, l := range c.labels {
		if l.rows == 1 {
			rare++
		}
	}
	allowed := maxRareLabels + c.cells/1000
	if !c.ofLabels {
		allowed = min(allowed, c.cells/5)
	}
	return rare > allowed
}

// firstRareLine returns the first line whose label stands nowhere else.
func (c *column) firstRareLine() (line int64) {
	for _, l := range c.labels {
		if l.rows == 1 && (line == 0 || l.firstLine < line) {
			line = l.firstLine
		}
	}
	return line
}
