// Package csv reads a table of text with a header, as pandas and spreadsheets
// save it: with commas, tabs, semicolons or bars between cells, which may be
// quoted and span lines. It may be gzipped, and have a byte order mark, any line
// ending, empty rows and a title.
//
// It refuses a row longer than dataset.MaxRow, and more than dataset.MaxColumns columns.
package csv

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a CSV or TSV file. Its facts are dataset.Facts.
const Name collection.Format = "csv"

var (
	ruleHeader = check.ErrorRule("csv/header", "The file has no header, or two columns with one name.", "give each column a name of its own in the first line")
	ruleBadRow = check.ErrorRule("csv/bad-row", "A row has more cells than the header, or a quote that opens a cell and never closes it.",
		"put cells that hold separators or quotes in quotes, and double the quotes within")
	ruleTruncated = check.CutShortRule("csv/truncated", "The file ends within a row.", "copy or download it again")
	ruleFirstLine = check.WarningRule("csv/first-line", "The first line is a title or looks like a row, and pandas and datasets will take it for the header.",
		"start the file with the columns' names")
)

// Format is its entry in the table of formats.
var Format = dataset.Format(check.Format{
	Name:    Name,
	Version: 3,
	Rules:   []*check.Rule{ruleHeader, ruleBadRow, ruleTruncated, ruleFirstLine, dataset.RuleEncoding},
	Inspect: inspect,
	Gzip:    true,
	Sniff:   func(name string, _ []byte) bool { return path.Ext(name) == ".csv" || path.Ext(name) == ".tsv" },
	Loaders: []check.Loader{{Tool: "pandas", Code: "import pandas\ntable = pandas.read_csv(%q, sep=None, engine=\"python\")"}},
})

// maxTitleRows is how many rows may stand above the header.
const maxTitleRows = 30

type reader struct {
	file    *check.File
	table   *dataset.Table
	row     splitter
	line    int64 // on which the row starts
	columns []column
	ragged  bool // some row was shorter than the header

	headless    bool // the first line is a row
	headerCells int  // with the empty ones at its end, which are columns only once a row fills them
}

func inspect(f *check.File) {
	head, text := dataset.Head(dataset.Text(f))
	dialect := dialectOf(path.Base(f.Path), head)
	r := &reader{file: f, table: dataset.NewTable(f), line: 1}
	r.row = splitter{separator: dialect.separator, lineEnd: dataset.LineEnd(head)}
	scanner := dataset.NewScanner(f, text, r.row.split)

	titleRows := 0
	for ; scanner.Scan(); r.line += r.row.lines {
		if r.row.width() == 0 || string(scanner.Bytes()) == dataset.EndOfFileMark {
			continue
		}
		if bytes.IndexByte(scanner.Bytes(), 0) >= 0 {
			f.Add(dataset.RuleEncoding, r.line, "the row holds a zero byte, so it is damaged or in UTF-16")
		} else if !dataset.IsUTF8(scanner.Bytes()) {
			f.Add(dataset.RuleEncoding, r.line, "the row is not UTF-8")
		}
		switch {
		case r.row.unclosed && r.row.unended:
			r.table.Skip(ruleTruncated, r.line, "the file ends within a quoted cell of this row, or its quote is a stray one")
		case r.row.unclosed:
			r.table.Skip(ruleBadRow, r.line, "a quote opens a cell and does not close it")
		case r.columns != nil:
			r.readRow()
		case dialect.isTitle(&r.row) && titleRows < maxTitleRows:
			titleRows++
			f.Add(ruleFirstLine, r.line, "a line stands above the header")
		case !r.readHeader():
			return
		}
	}
	if r.table.Stopped(scanner, r.line) {
		return
	}
	if r.columns == nil {
		f.Add(ruleHeader, 0, "no line names the columns")
		return
	}

	var facts dataset.Facts
	for _, c := range r.columns {
		facts.Columns = append(facts.Columns, c.Column)
	}
	if dialect.separator != ',' {
		facts.Separator = string(dialect.separator)
	}
	r.table.Finish(facts)
}

// readHeader reports whether the rows below can be read.
func (r *reader) readHeader() bool {
	if r.row.width() > dataset.MaxColumns {
		r.file.Add(dataset.RulePastLimit, r.line, "the header has more than 20,000 columns")
		return false
	}
	var names []string
	for _, cell := range r.row.cells[:r.row.width()] {
		names = append(names, string(cell))
	}
	r.headerCells = min(len(r.row.cells), dataset.MaxColumns)
	r.headless = slices.ContainsFunc(names, table.IsTweetID)
	if r.headless || looksLikeRow(names) {
		r.file.Add(ruleFirstLine, r.line, "the header holds numbers, as a row would")
	}

	positions := map[string]int{}
	for i, heading := range names {
		name := r.addColumn(heading)
		if earlier, taken := positions[name]; taken {
			r.file.Add(ruleHeader, r.line, "columns %d and %d have the same name", earlier+1, i+1)
		}
		positions[name] = i
	}
	if r.headless {
		r.readRow()
	}
	return true
}

// addColumn appends the column under a cell of the first line, and returns its name.
func (r *reader) addColumn(heading string) string {
	name := heading
	if r.headless {
		name, heading = strconv.Itoa(len(r.columns)), "" // the cells may be a tweet's, and any column may hold its ID
	} else if name == "" {
		name = fmt.Sprint("Unnamed: ", len(r.columns)) // as pandas calls it
	}
	r.columns = append(r.columns, column{dataset.Column{Name: name, Type: dataset.Null}, r.table.NewField(name, heading)})
	return name
}

// looksLikeRow reports whether a header has numbers other than years, or the 0, 1, 2… of pandas.
func looksLikeRow(names []string) bool {
	for _, name := range names {
		n, err := strconv.ParseFloat(name, 64)
		isYear := 1000 <= n && n < 2200
		isPosition := n == 0 && len(names) == 1 || n < float64(len(names)) && slices.Contains(names, "0") && slices.Contains(names, "1")
		if err == nil && name[0] <= '9' && !isYear && !isPosition {
			return true
		}
	}
	return false
}

func (r *reader) readRow() {
	if width := r.row.width(); width > len(r.columns) && width <= r.headerCells {
		r.file.Add(ruleFirstLine, r.line, "column %d has a value here but no name, as when the header has two rows", width)
		for len(r.columns) < width {
			r.addColumn("")
		}
	}
	short := len(r.row.cells) < len(r.columns)
	switch {
	case r.row.width() > len(r.columns):
		r.table.Skip(ruleBadRow, r.line, "the row has %d cells, and the header %d", r.row.width(), r.headerCells)
		return
	case short && r.row.unended && !r.ragged:
		r.table.Skip(ruleTruncated, r.line, "the file ends after %d of this row's %d cells", len(r.row.cells), len(r.columns))
		return
	case short:
		r.ragged = true
	}

	var hash uint64
	for i, cell := range r.row.cells[:r.row.width()] {
		r.table.Show(r.table.Rows(), i, cell)
		if isMissing(cell) {
			continue
		}
		c := &r.columns[i]
		c.widen(cell)
		if c.Type == dataset.Float64 {
			cell = dataset.Whole(cell)
		}
		hash += c.Share(dataset.Digest(cell), 0)
		r.table.Vet(c.Field, cell, r.line)
	}
	r.table.AddRow(hash)
}
