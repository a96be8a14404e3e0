package dataset

import (
	"context"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleRowsLost = check.ErrorRule("gate/rows-lost", "A table has many fewer rows than the one that it replaces.",
		"check the export, or if it is meant, raise gate.max_rows_lost in the collection")
	ruleColumnsChanged = check.ErrorRule("gate/columns-changed",
		"A table lacks a column of the one that it replaces, or gives it another type or other classes.",
		"programs that read the column will break; restore it, or if it is meant, waive this")
	ruleColumnsAdded = check.WarningRule("gate/columns-added", "A table has a column that the one that it replaces lacks.",
		"check that the column is meant to be public")
)

func gate(ctx context.Context, limits collection.Gate, old, replacement *check.Cell) error {
	before, err := shardsOf(ctx, old)
	if err != nil {
		return err
	}
	after, err := shardsOf(ctx, replacement)
	if err != nil {
		return err
	}
	if before.total.Rows == 0 || !after.whole() {
		return nil
	}

	lost := max(0, 1-float64(after.total.Rows)/float64(before.total.Rows))
	replacement.Measure("rows_lost", lost)
	if float64(before.total.Rows-after.total.Rows) > limits.RowsLost()*float64(before.total.Rows) {
		replacement.Add(ruleRowsLost, 0, "it has %s, %s fewer than the %s of the table that it replaces, and the limit is %s",
			words.Count(after.total.Rows, "row"), check.Percent(lost), humanize.Comma(before.total.Rows), check.Percent(limits.RowsLost()))
	}

	d := differenceOf(after.total.Columns, before.total.Columns)
	if d.lost != nil || d.changed != nil {
		replacement.Add(ruleColumnsChanged, 0, "unlike the table that it replaces, %s", someOf(d.all()))
	} else if d.added != nil {
		replacement.Add(ruleColumnsAdded, 0, "unlike the table that it replaces, %s", someOf(d.added))
	}
	return nil
}
