package check

import (
	"strings"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
)

// SummaryLine gives a file's main facts in a line, such as "18,496 words, 32 dimensions".
func (f *Format) SummaryLine(facts release.Facts) string {
	if f.Summary == nil {
		return ""
	}
	return strings.Join(f.Summary(facts), ", ")
}

// Counted returns a phrase for a Format.Summary, such as "3 words", or none if n is 0.
func Counted(n int64, noun string) []string {
	if n <= 0 {
		return nil
	}
	return []string{words.Count(n, noun)}
}

// A Loader is some lines of Python that open a file.
type Loader struct {
	Tool string
	Code string // with %q for the file's path
	// Suits, if set, says by their facts which of a format's files or folders it opens.
	Suits func(release.Facts) bool
}

// A Description is what a generated card says of a model.
type Description struct {
	Model           Rows
	HyperParameters Rows
}

// Rows are a table of facts for people to read.
type Rows []Row

// A Row is a fact's name and its value, which is a Number if it has no Text.
// Whoever shows it writes both in the reader's language.
type Row struct {
	Name   string
	Text   string
	Number int64
}

// Add adds a row, unless the value is empty.
func (r *Rows) Add(name, value string) {
	if value != "" {
		*r = append(*r, Row{Name: name, Text: value})
	}
}

// Count adds a row, unless n is 0.
func (r *Rows) Count(name string, n int64) {
	if n != 0 {
		*r = append(*r, Row{Name: name, Number: n})
	}
}

// A Preview is a glimpse of a file's content, for its page. A format fills the parts that suit it.
type Preview struct {
	Words  []WordCount  // the most frequent first
	Months []MonthCount // those that have any rows, in order

	Columns []Heading  // of a table
	Rows    [][]string // its first ones, which may stop short of the last columns
}

// A Heading is the name and type of a table's column.
type Heading struct{ Name, Type string }

// A WordCount is a word and its occurrences.
type WordCount struct {
	Word  string `json:"word"`
	Count int64  `json:"count"`
}

// A MonthCount is the number of rows that date from a month, such as "2018-10".
type MonthCount struct {
	Month string `json:"month"`
	Count int64  `json:"count"`
}
