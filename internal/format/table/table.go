// Package table streams delimited text as people save it: gzipped or plain, in
// UTF-8 or marked UTF-16, with any line ending, with tabs, commas, semicolons,
// bars or spaces between cells, with empty rows, and with a title above the
// header.
//
// A row is one line. A cell may be quoted as in CSV, and a quote that does not
// close its cell is an ordinary character, so that a token such as " in a file
// written without quoting cannot swallow the rows below it. That, and the
// allocation for each row, is why encoding/csv is not used.
//
// It refuses a line longer than MaxLine and a gzip stream past gunzip.MaxExpansion.
package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// HeadLines is the number of lines, not counting empty ones, among which a
// table's header or first row must stand.
const HeadLines = 30

// Separators are the characters that may stand between cells.
const Separators = "\t,;| "

// ErrNoHeader says that a table lacks the columns that it should have.
var ErrNoHeader = fault.Rejected.Errorf("no header names the columns")

// A RowError is a fault in one row. Reading may go on after it.
type RowError struct {
	Line    int64
	Problem string
}

func (e *RowError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }
func (e *RowError) Unwrap() error { return fault.Rejected }

// A Line is a line's text and its number, from 1.
type Line struct {
	Number int64
	Text   string
}

// A Reader reads a table's rows. The strings that it returns share blocks of
// 64 KiB, so clone those that are kept while most are dropped.
type Reader struct {
	lines     lines
	head      []Line // read ahead, and not yet given out
	separator byte
	columns   []string
	line      Line
	cells     []string
}

// NewReader reads a table's first lines. Call Header or Start next.
func NewReader(r io.Reader) *Reader {
	t := &Reader{lines: lines{r: Text(r)}, separator: Separators[0]}
	for len(t.head) < HeadLines {
		line, ok := t.fromStream()
		if !ok {
			break
		}
		t.head = append(t.head, line)
	}
	return t
}

// Head returns those of the first lines that have not been read or passed over.
func (t *Reader) Head() []Line { return t.head }

// Split returns a line's cells under the table's separator.
func (t *Reader) Split(line Line) []string { return Split(nil, line.Text, t.separator) }

// Start passes over the lines above the first row that match accepts under
// some separator, which becomes the table's. It reports whether there is one.
func (t *Reader) Start(match func(cells []string) bool) bool {
	// Spaces are tried last on every line, so that a title's words do not pass for a header.
	return t.startWithin(Separators, match)
}

func (t *Reader) startWithin(separators string, match func(cells []string) bool) bool {
	for _, separator := range []byte(separators) {
		for i, line := range t.head {
			if match(Split(nil, line.Text, separator)) {
				t.head, t.separator = t.head[i:], separator
				return true
			}
		}
	}
	return false
}

// Header finds and reads the row that names all the given columns, and returns
// their positions. Names are compared as Name gives them.
func (t *Reader) Header(names ...string) (positions []int, err error) {
	lacking := names // in the line that comes closest
	found := t.Start(func(cells []string) bool {
		absent := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return slices.ContainsFunc(cells, func(cell string) bool { return Name(cell) == name })
		})
		if len(absent) < len(lacking) {
			lacking = absent
		}
		return len(absent) == 0
	})
	if !found {
		if t.lines.err != nil && !errors.Is(t.lines.err, io.EOF) {
			return nil, t.lines.err
		}
		err := fmt.Errorf("%w %s", ErrNoHeader, strings.Join(names, ", "))
		if len(lacking) < len(names) {
			err = fmt.Errorf("%w: the closest line lacks %s", err, strings.Join(lacking, ", "))
		}
		return nil, err
	}
	cells, _ := t.Read()
	for _, cell := range cells {
		t.columns = append(t.columns, Name(cell))
	}
	t.allowRowNames()
	for _, name := range names {
		at := t.Column(name)
		if slices.Contains(t.columns[at+1:], name) {
			return nil, t.Errorf("two columns are named %s", name)
		}
		positions = append(positions, at)
	}
	return positions, nil
}

// allowRowNames adds the column in which R numbers rows, and which it leaves
// out of the header.
func (t *Reader) allowRowNames() {
	if len(t.head) == 0 {
		return
	}
	rest, ok := strings.CutPrefix(t.head[0].Text, `"1"`)
	if ok && strings.IndexAny(rest, Separators) == 0 && len(Split(nil, t.head[0].Text, rest[0])) == len(t.columns)+1 {
		t.separator, t.columns = rest[0], slices.Insert(t.columns, 0, "")
	}
}

// Name returns a heading in lower case, with underscores between its words.
func Name(heading string) string {
	words := strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return strings.ContainsRune(" _-#\u00a0", r) })
	return strings.Join(words, "_")
}

// Columns returns the header's names, or none before Header has found it.
func (t *Reader) Columns() []string { return t.columns }

// Column returns the position of a column in the header, or -1.
func (t *Reader) Column(name string) int { return slices.Index(t.columns, name) }

// Read returns the cells of the next row that is not empty, at least as many
// as the header has, in a slice that the next call reuses. A row with more is
// a *RowError. Any other error, io.EOF included, is final.
func (t *Reader) Read() ([]string, error) {
	if len(t.head) > 0 {
		t.line, t.head = t.head[0], t.head[1:]
	} else if line, ok := t.fromStream(); ok {
		t.line = line
	} else {
		t.line = Line{Number: t.lines.number + 1}
		return nil, t.lines.err
	}
	t.cells = Split(t.cells[:0], t.line.Text, t.separator)
	width := len(t.columns)
	for len(t.cells) < width {
		t.cells = append(t.cells, "")
	}
	if width > 0 && len(t.cells) > width && strings.Join(t.cells[width:], "") != "" {
		return nil, t.Errorf("the row has %d cells, and the header %d", len(t.cells), width)
	}
	return t.cells, nil
}

// Line returns the line that Read last read, or the number of the one that it could not.
func (t *Reader) Line() Line { return t.line }

// Errorf returns a *RowError for the row last read.
func (t *Reader) Errorf(format string, args ...any) error {
	return &RowError{t.line.Number, fmt.Sprintf(format, args...)}
}

func (t *Reader) fromStream() (Line, bool) {
	for {
		text, ok := t.lines.next()
		if !ok || !blank(text) {
			return Line{t.lines.number, text}, ok
		}
	}
}

// blank reports whether a line holds nothing but separators and empty quotes.
func blank(text string) bool {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\t', ',', ';', '|', ' ', 0x1a: // the last ends files in DOS
		case '"':
			if i++; i == len(text) || text[i] != '"' {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// Split appends a line's cells, without their quotes or the spaces around them.
func Split(cells []string, line string, separator byte) []string {
	for {
		for line != "" && line[0] == ' ' {
			line = line[1:]
		}
		cell, end := "", -1
		if line != "" && line[0] == '"' {
			cell, end = unquote(line, separator)
		}
		if end < 0 {
			for end = 0; end < len(line) && line[end] != separator; {
				end++
			}
			for cell = line[:end]; cell != "" && cell[len(cell)-1] == ' '; {
				cell = cell[:len(cell)-1]
			}
		}
		cells = append(cells, cell)
		if end == len(line) {
			return cells
		}
		line = line[end+1:]
	}
}

// unquote returns the quoted cell that a line starts with and where it ends,
// or -1 if no quote closes it.
func unquote(line string, separator byte) (cell string, end int) {
	for end = 1; end < len(line); end++ {
		if line[end] != '"' {
			continue
		}
		if end++; end < len(line) && line[end] == '"' {
			continue
		}
		cell = line[1 : end-1]
		for end < len(line) && line[end] == ' ' && separator != ' ' {
			end++
		}
		if end < len(line) && line[end] != separator {
			break
		}
		return strings.ReplaceAll(cell, `""`, `"`), end
	}
	return "", -1
}

// AppendCell appends a cell of a tab-separated table, quoted if it must be.
func AppendCell(row []byte, cell string) []byte {
	if !strings.ContainsAny(cell, "\"\t\n") {
		return append(row, cell...)
	}
	return fmt.Appendf(row, `"%s"`, strings.ReplaceAll(cell, `"`, `""`))
}
