package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
)

var ruleColumns = check.ErrorRule("dataset/columns",
	"The shards, splits and regions of one kind differ in their columns, in a column's type, or in the names of its classes.",
	"export them with the same columns")

// add takes in the facts of another shard.
func (f *Facts) add(shard Facts) {
	f.Rows += shard.Rows
	f.Columns = mergeColumns(f.Columns, shard.Columns)
	if f.Separator == "" {
		f.Separator = shard.Separator
	}
}

// mergeColumns returns the columns of both, with the types that hold the values of both.
func mergeColumns(columns, more []Column) []Column {
	merged := slices.Clone(columns)
	positions := positionsOf(columns)
	for _, column := range more {
		at, known := positions[column.Name]
		if !known {
			merged = append(merged, column)
			continue
		}
		merged[at].Type = Widest(merged[at].Type, column.Type)
		merged[at].Fields = mergeColumns(merged[at].Fields, column.Fields)
	}
	return merged
}

func positionsOf(columns []Column) map[string]int {
	positions := make(map[string]int, len(columns))
	for i, column := range columns {
		positions[column.Name] = i
	}
	return positions
}

// mergeTypes returns the type that holds both, and whether they agree. A column
// with no values agrees with any. So do whole numbers with fractions, since
// pandas turns the one into the other wherever a value is missing.
func mergeTypes(a, b Type) (merged Type, agree bool) {
	elementA, isListA := a.Element()
	elementB, isListB := b.Element()
	switch {
	case a == b, b == Null:
		return a, true
	case a == Null:
		return b, true
	case a == Int64 && b == Float64, a == Float64 && b == Int64:
		return Float64, true
	case isListA && isListB:
		merged, agree = mergeTypes(elementA, elementB)
		return ListOf(merged), agree
	}
	return Mixed, false
}

// A difference is how one table's columns depart from another's, in clauses about the first.
type difference struct{ lost, changed, added []string }

func (d difference) all() []string { return slices.Concat(d.lost, d.changed, d.added) }

func differenceOf(columns, reference []Column) (d difference) {
	have, wanted := positionsOf(columns), positionsOf(reference)
	for _, want := range reference {
		at, known := have[want.Name]
		if !known {
			d.lost = append(d.lost, fmt.Sprintf("it lacks the column %.60q", want.Name))
		} else if change := changeOf(columns[at], want); change != "" {
			d.changed = append(d.changed, fmt.Sprintf("the column %.60q %s", want.Name, change))
		}
	}
	for _, column := range columns {
		if _, known := wanted[column.Name]; !known {
			d.added = append(d.added, fmt.Sprintf("it adds the column %.60q", column.Name))
		}
	}
	return d
}

func changeOf(column, reference Column) string {
	if !column.agreesWith(reference) {
		return fmt.Sprintf("is %.200s, not %.200s", column.describe(), reference.describe())
	}
	if column.Classes != nil && reference.Classes != nil && !slices.Equal(column.Classes, reference.Classes) {
		return fmt.Sprintf("has the classes %.200s, not %.200s", strings.Join(column.Classes, "/"), strings.Join(reference.Classes, "/"))
	}
	return ""
}

// agreesWith lets a struct lack fields, since in JSON any may be absent from a whole shard.
func (c Column) agreesWith(other Column) bool {
	if _, agree := mergeTypes(c.Type, other.Type); !agree {
		return false
	}
	return differenceOf(c.Fields, other.Fields).changed == nil
}

// describe gives a column's type with its fields, as in list<{start: int64, text: string}>.
func (c Column) describe() string {
	var fields []string
	for _, field := range c.Fields {
		fields = append(fields, field.Name+": "+field.describe())
	}
	return strings.Replace(string(c.Type), string(Struct), "{"+strings.Join(fields, ", ")+"}", 1)
}

// reportColumns holds the shards of one kind to the columns that most of them have.
func reportColumns(tables []*sharded) {
	var shards []shard
	for _, t := range tables {
		for _, s := range t.shards {
			if s.Columns != nil {
				shards = append(shards, s)
			}
		}
	}
	alike := groupBy(shards, func(s shard) string { return fmt.Sprint(s.Columns) })
	slices.SortStableFunc(alike, func(a, b []shard) int { return weightOf(b) - weightOf(a) })
	if len(alike) == 0 {
		return
	}

	usual := alike[0][0]
	for _, group := range alike[1:] {
		if differenceOf(group[0].Columns, usual.Columns).all() == nil {
			// What was null so far now has a type, which later shards must share.
			usual.Columns = mergeColumns(usual.Columns, group[0].Columns)
			continue
		}
		for _, odd := range groupBy(group, func(s shard) string { return s.item.Region + "/" + s.item.Variant }) {
			if odd[0].item.Fresh {
				reportDifference(odd[0], usual, len(odd))
			} else if usual.item.Fresh {
				reportDifference(usual, odd[0], 1)
			}
		}
	}
}

// weightOf ranks shards with the same columns by their number, and then prefers those of train.
func weightOf(shards []shard) int {
	weight := 2 * len(shards)
	if slices.ContainsFunc(shards, func(s shard) bool { return splitOf(s.item.Cell) == trainSplit }) {
		weight++
	}
	return weight
}

func reportDifference(odd, usual shard, count int) {
	clauses := differenceOf(odd.Columns, usual.Columns).all()
	odd.item.AddMany(ruleColumns, 0, int64(count), "unlike %s, %s", usual.item.Path, someOf(clauses))
}

// someOf joins the first few clauses.
func someOf(clauses []string) string {
	const shown = 3
	if len(clauses) > shown {
		clauses = append(clauses[:shown:shown], fmt.Sprintf("%d more differ", len(clauses)-shown))
	}
	return strings.Join(clauses, ", and ")
}

// Widest returns the type that holds the values of both, which may be Mixed.
func Widest(a, b Type) Type {
	if a == b {
		return a
	}
	merged, _ := mergeTypes(a, b)
	return merged
}
