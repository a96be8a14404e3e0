// Package jsonl reads JSON Lines: a table with one JSON object on each line,
// whose keys are the columns. It may be gzipped, and have a byte order mark, any
// line ending and empty lines.
//
// It refuses a line longer than dataset.MaxRow or nested more than 64 deep, and
// more than dataset.MaxColumns keys.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"path"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a JSON Lines file. Its facts are dataset.Facts.
const Name collection.Format = "jsonl"

var (
	ruleBadRow = check.ErrorRule("jsonl/bad-row", "A line is not one whole JSON object.",
		"write one object on each line, or if the file is one JSON value, give it the format json")
	ruleTruncated = check.CutShortRule("jsonl/truncated", "The file ends within a row.", "copy or download it again")
	ruleMixed     = check.WarningRule("jsonl/mixed-types", "A column holds values of several types, such as numbers and strings.",
		"pyarrow refuses such a column; give it one type, with null for what is missing")
)

// Format is its entry in the table of formats.
var Format = dataset.Format(check.Format{
	Name:    Name,
	Version: 2,
	Rules:   []*check.Rule{ruleBadRow, ruleTruncated, ruleMixed, dataset.RuleEncoding},
	Inspect: inspect,
	Gzip:    true,
	Sniff:   sniff,
	Loaders: []check.Loader{
		dataset.Loader("json"),
		{Tool: "pandas", Code: "import pandas\ntable = pandas.read_json(%q, lines=True)"},
	},
})

// sniff also knows the JSON Lines that datasets and pandas save as .json, by an object that starts the second line.
func sniff(name string, head []byte) bool {
	switch path.Ext(name) {
	case ".jsonl", ".ndjson":
		return true
	case ".json":
		first, rest, _ := bytes.Cut(head, []byte("\n"))
		return bytes.HasSuffix(bytes.TrimSpace(first), []byte("}")) && bytes.HasPrefix(rest, []byte("{"))
	}
	return false
}

func inspect(f *check.File) {
	head, text := dataset.Head(dataset.Text(f))
	lines := lineSplitter{end: dataset.LineEnd(head)}
	scanner := dataset.NewScanner(f, text, lines.split)
	table := dataset.NewTable(f)
	rows := NewRows(table)

	line := int64(1)
	for ; scanner.Scan(); line++ {
		row := bytes.TrimSpace(scanner.Bytes())
		if len(row) == 0 || string(row) == dataset.EndOfFileMark {
			continue
		}
		switch err := rows.Add(row, line); {
		case errors.Is(err, errCut) && lines.unended && table.Rows() > 0:
			table.Skip(ruleTruncated, line, "the file ends within this row")
		case err != nil:
			table.Skip(ruleBadRow, line, "%v", err)
		case !dataset.IsUTF8(row):
			f.Add(dataset.RuleEncoding, line, "the line is not UTF-8")
		}
	}
	if table.Stopped(scanner, line) {
		return
	}
	if rows.root.others != nil {
		f.Add(dataset.RulePastLimit, 0, "the rows have more than 20,000 different keys")
		return
	}
	if table.Rows() == 0 && f.Broke(ruleBadRow) {
		return // it is no table
	}
	if rows.mixed != nil {
		f.Add(ruleMixed, rows.mixedLine, "the column %.80q has another type here than above", strings.Join(rows.mixed.path, "."))
	}
	table.Finish(dataset.Facts{Columns: rows.root.describeFields()})
}

type lineSplitter struct {
	end     byte
	unended bool // the last line has no ending
}

// split is a bufio.SplitFunc.
func (s *lineSplitter) split(data []byte, atEOF bool) (int, []byte, error) {
	if at := bytes.IndexByte(data, s.end); at >= 0 {
		return at + 1, data[:at], nil
	}
	if atEOF && len(data) > 0 {
		s.unended = true
		return len(data), data, bufio.ErrFinalToken
	}
	return 0, nil, nil
}
