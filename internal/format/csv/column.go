package csv

import (
	"strconv"

	"github.com/ingeotec/acervo/internal/format/dataset"
)

// A column is a heading, and the type that holds the cells below it so far.
type column struct {
	dataset.Column
	*dataset.Field
}

// isMissing reports whether pandas, and so datasets, reads a cell as null.
func isMissing(cell []byte) bool {
	switch string(cell) {
	case "", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "<NA>":
		return true
	}
	return false
}

// widen makes the column's type hold one more cell, which is not missing.
func (c *column) widen(cell []byte) {
	if c.Type != dataset.String {
		if c.Type = dataset.Widest(c.Type, typeOf(cell)); c.Type == dataset.Mixed {
			c.Type = dataset.String
		}
	}
}

func typeOf(cell []byte) dataset.Type {
	switch string(cell) {
	case "true", "false", "True", "False", "TRUE", "FALSE":
		return dataset.Bool
	}
	if _, err := strconv.ParseInt(string(cell), 10, 64); err == nil {
		return dataset.Int64
	}
	if _, err := strconv.ParseFloat(string(cell), 64); err == nil {
		return dataset.Float64
	}
	return dataset.String
}
