// Package dataset holds what the formats parquet, jsonl and csv share: the facts
// of a table, the rules between its shards and splits, its gate and its preview.
package dataset

import "strings"

// Facts describe a table, or all the shards of one.
type Facts struct {
	Rows    int64    `json:"rows"`
	Columns []Column `json:"columns,omitempty"`
	// Separator is what stands between the cells of a CSV file, unless that is a comma.
	Separator string `json:"separator,omitempty"`
}

// A Column is a table's column, or a field within one.
type Column struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	// Fields are those of a struct, or of the structs in a list.
	Fields []Column `json:"fields,omitempty"`
	// Classes name the numbers in a column that the datasets library saved as a ClassLabel.
	Classes []string `json:"classes,omitempty"`
}

// A Type is what a column holds, named as the datasets library names it. Besides
// the constants, Parquet has int8 to uint64, float16, float32, "binary", "date",
// "time", "timestamp", "decimal" and "map". A list is "list<string>" and the like.
type Type string

// The types that JSON and CSV have.
const (
	Null    Type = "null" // no row has a value
	Bool    Type = "bool"
	Int64   Type = "int64"
	Float64 Type = "float64"
	String  Type = "string"
	Struct  Type = "struct"
	Mixed   Type = "json" // values of several types
)

// ListOf returns the type of a list.
func ListOf(element Type) Type { return "list<" + element + ">" }

// Element returns what a list holds, or false if the type is no list.
func (t Type) Element() (Type, bool) {
	inner, isList := strings.CutPrefix(string(t), "list<")
	return Type(strings.TrimSuffix(inner, ">")), isList
}
