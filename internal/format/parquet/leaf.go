package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/format/dataset"
)

// A leaf is a column of the schema that holds values.
type leaf struct {
	column  *parquet.Column
	path    []string // without the groups that Parquet makes lists of
	top     int      // the position of the table's column that it is within
	field   *dataset.Field
	kind    dataset.Type
	width   int  // of a value in bytes, if that is fixed
	defined byte // the definition level of a value that is not null

	first   [dataset.PreviewRows][]string // the start of each row's values
	spelled []byte                        // the last result of text
}

// leavesOf lists the leaves in the order of a row group's chunks.
func leavesOf(root *parquet.Column, table *dataset.Table) (leaves []*leaf) {
	var visit func(c *parquet.Column, path []string, top int)
	visit = func(c *parquet.Column, path []string, top int) {
		if element := elementOf(c); element != nil {
			visit(element, path, top)
			return
		}
		if c.Leaf() {
			leaves = append(leaves, &leaf{
				column: c, path: path, top: top, field: table.NewField(path...),
				kind: typeOf(c.Type()), width: widthOf(c.Type()), defined: byte(c.MaxDefinitionLevel()),
			})
		}
		for _, child := range c.Columns() {
			visit(child, slices.Concat(path, []string{child.Name()}), top)
		}
	}
	for top, c := range root.Columns() {
		visit(c, []string{c.Name()}, top)
	}
	return leaves
}

func widthOf(t parquet.Type) int {
	switch t.Kind() {
	case parquet.Int32, parquet.Float:
		return 4
	case parquet.Int64, parquet.Double:
		return 8
	case parquet.Int96:
		return 12
	case parquet.FixedLenByteArray:
		return t.Length()
	}
	return 0
}

func (l *leaf) name() string { return strings.Join(l.path, ".") }

// What keep keeps is more than a page shows.
const (
	keptValues = 100
	keptBytes  = 1000
)

// keep notes a value of one of the first rows.
func (l *leaf) keep(row int64, value []byte) {
	if l.top < dataset.PreviewColumns && len(l.first[row]) < keptValues {
		text := l.text(value)
		l.first[row] = append(l.first[row], string(text[:min(len(text), keptBytes)]))
	}
}

// showFirstRows gives the table its first cells. A nested column is shown leaf by leaf, as in "start: [3, 9], text: [a, b]".
func showFirstRows(leaves []*leaf, table *dataset.Table) {
	for row := range min(table.Rows(), dataset.PreviewRows) {
		parts := map[int][]string{}
		for _, l := range leaves {
			if l.first[row] == nil {
				continue
			}
			part := strings.Join(l.first[row], ", ")
			if l.column.MaxRepetitionLevel() > 0 {
				part = "[" + part + "]"
			}
			if len(l.path) > 1 {
				part = strings.Join(l.path[1:], ".") + ": " + part
			}
			parts[l.top] = append(parts[l.top], part)
		}
		for column, cell := range parts {
			table.Show(row, column, []byte(strings.Join(cell, ", ")))
		}
	}
}

// text spells a value for people, and for the guard against tweet text. It lasts until the next call.
func (l *leaf) text(value []byte) []byte {
	if l.kind == dataset.String || l.kind == typeBinary && dataset.IsUTF8(value) {
		return value
	}
	l.spelled = l.appendText(l.spelled[:0], value)
	return l.spelled
}

func (l *leaf) appendText(text, value []byte) []byte {
	switch l.kind {
	case dataset.Int64, typeInt32, "int16", "int8":
		return strconv.AppendInt(text, integerOf(value), 10)
	case "uint64":
		return strconv.AppendUint(text, uint64(integerOf(value)), 10)
	case "uint32", "uint16", "uint8":
		return strconv.AppendUint(text, uint64(uint32(integerOf(value))), 10)
	case dataset.Bool:
		return strconv.AppendBool(text, value[0] != 0)
	case typeFloat32:
		return strconv.AppendFloat(text, float64(math.Float32frombits(uint32(integerOf(value)))), 'g', -1, 32)
	case dataset.Float64:
		return strconv.AppendFloat(text, math.Float64frombits(uint64(integerOf(value))), 'g', -1, 64)
	case typeDate:
		return time.Unix(integerOf(value)*24*60*60, 0).UTC().AppendFormat(text, time.DateOnly)
	}

	switch annotation := annotationOf(l.column.Type()).(type) {
	case *format.TimestampType:
		return timeOf(value, annotation.Unit).AppendFormat(text, time.DateTime)
	case *format.TimeType:
		return timeOf(value, annotation.Unit).AppendFormat(text, time.TimeOnly)
	case *format.DecimalType:
		return append(text, l.decimalOf(value, annotation.Scale)...)
	}
	if l.kind == typeTimestamp { // Spark's twelve bytes: nanoseconds, then the Julian day
		const julianDayOf1970 = 2_440_588
		return time.Unix((integerOf(value[8:])-julianDayOf1970)*24*60*60, integerOf(value[:8])).UTC().AppendFormat(text, time.DateTime)
	}
	return append(text, "("+words.Count(len(value), "byte")+")"...)
}

// integerOf reads a value of four or eight bytes.
func integerOf(value []byte) int64 {
	if len(value) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(value)))
	}
	return int64(binary.LittleEndian.Uint64(value))
}

func timeOf(value []byte, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(integerOf(value)).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(integerOf(value)).UTC()
	}
	return time.Unix(0, integerOf(value)).UTC()
}

func (l *leaf) decimalOf(value []byte, scale int32) string {
	const maxBytes = 32 // of Arrow's widest decimal
	digits := new(big.Int)
	switch kind := l.column.Type().Kind(); {
	case kind == parquet.Int32, kind == parquet.Int64:
		digits.SetInt64(integerOf(value))
	case len(value) > 0 && len(value) <= maxBytes: // in two's complement, the highest byte first
		digits.SetBytes(value)
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(int64(value[0]>>7)), uint(8*len(value))))
	}
	if scale < 0 || scale > 3*maxBytes {
		return fmt.Sprintf("%ve%d", digits, -scale)
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(digits, divisor).FloatString(int(scale))
}
