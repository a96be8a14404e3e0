package jsonl

import (
	"errors"
	"fmt"

	"github.com/ingeotec/acervo/internal/format/dataset"
)

const maxDepth = 64

var (
	errNoObject = errors.New("the line is not a JSON object")
	errCut      = errors.New("the line ends within its object")
)

// Rows takes JSON objects as the rows of a table. In one walk it validates
// each, learns its columns' types, hashes it and shows its values to the table.
// General decoders take several times as long, and refuse the NaN and Infinity
// that Python writes and pyarrow reads.
type Rows struct {
	table   *dataset.Table
	root    column
	columns int

	// The first column that changed its type, and where.
	mixed     *column
	mixedLine int64

	// The row in hand.
	data     []byte
	line     int64
	hash     uint64
	unquoted []byte // the last string that had escapes
}

// NewRows returns a Rows that fills a table.
func NewRows(table *dataset.Table) *Rows { return &Rows{table: table} }

// Add takes one object, with no white space around it. Its errors quote no value.
func (r *Rows) Add(data []byte, line int64) error {
	if len(data) == 0 || data[0] != '{' {
		return errNoObject
	}
	r.data, r.line, r.hash = data, line, 0
	end, err := r.object(&r.root, 0, 0, 0)
	if err != nil {
		return err
	}
	if end < len(data) {
		return fmt.Errorf("more follows the object, at byte %d", end+1)
	}
	r.table.AddRow(r.hash)
	return nil
}

// unexpected returns the error for a byte that is not what JSON needs there.
func (r *Rows) unexpected(at int, wanted string) error {
	if at >= len(r.data) {
		return errCut
	}
	return fmt.Errorf("byte %d should be %s", at+1, wanted)
}

// next returns the first byte from a position on that is not white space, or 0 at the end.
func (r *Rows) next(at int) (byte, int) {
	for ; at < len(r.data); at++ {
		if b := r.data[at]; b > ' ' || b != ' ' && b != '\t' && b != '\r' && b != '\n' {
			return b, at
		}
	}
	return 0, at
}

// The methods below read what starts at a position, and return where it ends.
// place tells apart the values of one column that stand in a row's lists.

func (r *Rows) object(c *column, at, depth int, place uint64) (int, error) {
	b, at := r.next(at + 1)
	if b == '}' {
		return at + 1, nil
	}
	for n := 0; ; n++ {
		if b != '"' {
			return 0, r.unexpected(at, "a key in double quotes")
		}
		key, end, err := r.quoted(at)
		if err != nil {
			return 0, err
		}
		field := r.fieldOf(c, n, key)
		fieldPlace := place
		if field == c.others {
			fieldPlace += dataset.Digest(key)
		} else if depth == 0 && field.lastRow == r.line {
			return 0, fmt.Errorf("the key at byte %d stands twice in the object", at+1)
		}
		field.lastRow = r.line

		if b, at = r.next(end); b != ':' {
			return 0, r.unexpected(at, "a colon")
		}
		_, at = r.next(at + 1)
		if end, err = r.value(field, at, depth+1, fieldPlace); err != nil {
			return 0, err
		}
		if depth == 0 && r.table.Rows() < dataset.PreviewRows {
			r.show(field, at, end)
		}

		if b, at = r.next(end); b == '}' {
			return at + 1, nil
		}
		if b != ',' {
			return 0, r.unexpected(at, "a comma or }")
		}
		b, at = r.next(at + 1)
	}
}

func (r *Rows) list(c *column, at, depth int, place uint64) (int, error) {
	element := r.elementOf(c)
	b, at := r.next(at + 1)
	if b == ']' {
		return at + 1, nil
	}
	for place = (place + 1) * 0x9e3779b97f4a7c15; ; place++ {
		end, err := r.value(element, at, depth+1, place)
		if err != nil {
			return 0, err
		}
		if b, at = r.next(end); b == ']' {
			return at + 1, nil
		}
		if b != ',' {
			return 0, r.unexpected(at, "a comma or ]")
		}
		_, at = r.next(at + 1)
	}
}

func (r *Rows) value(c *column, at, depth int, place uint64) (end int, err error) {
	if at == len(r.data) {
		return 0, errCut
	}
	if depth > maxDepth {
		return 0, fmt.Errorf("the object is nested more than %d deep", maxDepth)
	}
	var scalar []byte
	kind := text
	switch r.data[at] {
	case '{':
		r.note(c, object)
		return r.object(c, at, depth, place)
	case '[':
		r.note(c, list)
		return r.list(c, at, depth, place)
	case '"':
		if scalar, end, err = r.quoted(at); err != nil {
			return 0, err
		}
	default:
		if scalar, kind = bare(r.data[at:]); scalar == nil {
			return 0, r.unexpected(at, "the start of a JSON value")
		}
		end = at + len(scalar)
		if kind == fraction {
			scalar = dataset.Whole(scalar)
		}
	}
	if kind != 0 {
		r.note(c, kind)
		r.hash += c.Share(dataset.Digest(scalar), place)
		r.table.Vet(c.Field, scalar, r.line)
	}
	return end, nil
}

func (r *Rows) note(c *column, kind kinds) {
	if c.kinds&kind != 0 {
		return
	}
	if c.kinds != 0 && c.kinds|kind != integer|fraction && r.mixed == nil && c.name() != "" {
		r.mixed, r.mixedLine = c, r.line
	}
	c.kinds |= kind
}

// show gives the table's page a column's value: a string's text, and anything else as JSON.
func (r *Rows) show(c *column, at, end int) {
	cell := r.data[at:end]
	switch cell[0] {
	case 'n':
		return
	case '"':
		cell, _, _ = r.quoted(at)
	}
	r.table.Show(r.table.Rows(), c.position, cell)
}
