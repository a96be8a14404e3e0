package jsonl

import (
	"slices"

	"github.com/ingeotec/acervo/internal/format/dataset"
)

// maxFields is how many keys a nested object may have over all rows. One with
// more is a map, whose keys are data and not the names of fields.
const maxFields = 200

// kinds is a set of JSON's types.
type kinds uint8

const (
	boolean kinds = 1 << iota
	integer
	fraction
	text
	list
	object
)

// A column is what the rows have held under one key, or in the lists under one.
type column struct {
	*dataset.Field
	path     []string
	position int // among its parent's fields
	kinds    kinds
	lastRow  int64 // in which it had a value

	fields  []*column
	byName  map[string]*column
	others  *column // stands for the keys past the limit
	element *column
}

func (c *column) name() string { return c.path[len(c.path)-1] }

func (r *Rows) newColumn(path []string) *column {
	r.columns++
	return &column{Field: r.table.NewField(path...), path: path}
}

// fieldOf returns the column of an object's nth key. Most rows have the same keys in the same order.
func (r *Rows) fieldOf(parent *column, n int, key []byte) *column {
	if n < len(parent.fields) && parent.fields[n].name() == string(key) {
		return parent.fields[n]
	}
	if field := parent.byName[string(key)]; field != nil {
		return field
	}
	if r.columns >= dataset.MaxColumns || parent != &r.root && len(parent.fields) == maxFields {
		if parent.others == nil {
			parent.others = r.newColumn(slices.Concat(parent.path, []string{""}))
			parent.others.position = dataset.MaxColumns
		}
		return parent.others
	}

	field := r.newColumn(slices.Concat(parent.path, []string{string(key)}))
	field.position = len(parent.fields)
	parent.fields = append(parent.fields, field)
	if parent.byName == nil {
		parent.byName = map[string]*column{}
	}
	parent.byName[field.name()] = field
	return field
}

func (r *Rows) elementOf(parent *column) *column {
	if parent.element == nil {
		parent.element = r.newColumn(parent.path)
	}
	return parent.element
}

// describe gives the type that holds all of the column's values.
func (c *column) describe() dataset.Column {
	described := dataset.Column{Name: c.name(), Type: dataset.Mixed}
	switch c.kinds {
	case 0:
		described.Type = dataset.Null
	case boolean:
		described.Type = dataset.Bool
	case integer:
		described.Type = dataset.Int64
	case fraction, integer | fraction:
		described.Type = dataset.Float64
	case text:
		described.Type = dataset.String
	case list:
		described = c.element.describe()
		described.Type = dataset.ListOf(described.Type)
	case object:
		if c.others == nil {
			described.Type, described.Fields = dataset.Struct, c.describeFields()
		}
	}
	return described
}

func (c *column) describeFields() (fields []dataset.Column) {
	for _, field := range c.fields {
		fields = append(fields, field.describe())
	}
	return fields
}
