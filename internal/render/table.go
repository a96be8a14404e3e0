// Package render writes what people read about a release: tables, cards and
// citations. Whatever a person typed stays text in every format.
package render

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strings"
)

// A Table is rows of entries under headings. A nil row parts two groups of rows.
type Table struct {
	Columns []Column
	Rows    [][]Entry
}

// A Column is a heading, and how to align what is under it.
type Column struct {
	Heading string
	Right   bool
}

// An Entry is what stands in one row and column: spans, parted by spaces.
type Entry []Span

// A Span is some text, which may be a link.
type Span struct {
	Text  string
	URL   string
	Exact string // what CSV gives in place of a rounded Text
}

// Text returns an entry of plain text.
func Text(text string) Entry { return Entry{{Text: text}} }

func (e Entry) join(write func(Span) string) string {
	parts := make([]string, len(e))
	for i, span := range e {
		parts[i] = write(span)
	}
	return strings.Join(parts, " ")
}

// cells writes a row's entries, padded to the table's width.
func (t Table) cells(row []Entry, write func(Span) string) []string {
	cells := make([]string, len(t.Columns))
	for i, entry := range row {
		cells[i] = entry.join(write)
	}
	return cells
}

func (t Table) headings() (row []Entry) {
	for _, column := range t.Columns {
		row = append(row, Text(column.Heading))
	}
	return row
}

func (t Table) alignments(left, right string) []string {
	marks := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		if marks[i] = left; column.Right {
			marks[i] = right
		}
	}
	return marks
}

// Write writes the table as "markdown", "latex" or "csv".
func (t Table) Write(w io.Writer, format string) (err error) {
	switch format {
	case "csv":
		return t.writeCSV(w)
	case "latex":
		_, err = io.WriteString(w, t.latex())
	default:
		_, err = io.WriteString(w, t.Markdown())
	}
	return err
}

// Markdown returns the table as GitHub and GitHub Pages both read it.
func (t Table) Markdown() string {
	var b strings.Builder
	line := func(cells []string) { fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | ")) }
	span := func(s Span) string { return MarkdownLink(s.Text, s.URL) }
	line(t.cells(t.headings(), span))
	line(t.alignments(":---", "---:"))
	for _, row := range t.Rows {
		line(t.cells(row, span))
	}
	return b.String()
}

// latex returns a tabular environment. Its links need the hyperref package.
func (t Table) latex() string {
	var b strings.Builder
	line := func(row []Entry) {
		fmt.Fprintf(&b, "%s \\\\\n", strings.Join(t.cells(row, func(s Span) string {
			if s.URL == "" {
				return escapeLaTeX(s.Text)
			}
			return fmt.Sprintf(`\href{%s}{%s}`, latexURL.Replace(safeURL.Replace(s.URL)), escapeLaTeX(s.Text))
		}), " & "))
	}
	fmt.Fprintf(&b, "\\begin{tabular}{%s}\n\\hline\n", strings.Join(t.alignments("l", "r"), ""))
	line(t.headings())
	b.WriteString("\\hline\n")
	for _, row := range t.Rows {
		if row == nil {
			b.WriteString("\\hline\n")
		} else {
			line(row)
		}
	}
	b.WriteString("\\hline\n\\end{tabular}\n")
	return b.String()
}

func (t Table) writeCSV(w io.Writer) error {
	span := func(s Span) string { return cmp.Or(s.Exact, s.URL, s.Text) }
	var records [][]string
	for _, row := range append([][]Entry{t.headings()}, t.Rows...) {
		if row == nil {
			continue
		}
		record := t.cells(row, span)
		for i, field := range record {
			record[i] = escapeCSV(field)
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}
