package dataset

import (
	"context"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
)

// RulePastLimit is for a table that is too much to read.
var RulePastLimit = check.ErrorRule("dataset/past-limit",
	"A table has a row of more than 64 MiB, more than 20,000 columns, or Parquet pages that claim far more than the file could hold.",
	"check that it is the right file, or write it with smaller rows and pages")

// Format completes a format whose Inspect fills a Table with all that such formats share.
func Format(format check.Format) *check.Format {
	format.Rules = append(format.Rules,
		RulePastLimit, ruleNoRows, ruleShards, ruleColumns, ruleSharedRows, ruleRowsLost, ruleColumnsChanged, ruleColumnsAdded)
	format.Between = func(ctx context.Context, set *check.Set) error { return between(ctx, set, set.Cells(format.Name)) }
	format.Table = true
	format.GateCell = gate
	format.Blank = hasNoRows
	format.Total = total
	format.Summary = summarize
	format.Preview = preview
	return Guarded(format)
}

func between(ctx context.Context, set *check.Set, cells []*check.Cell) error {
	tables := make([]*sharded, len(cells))
	for i, cell := range cells {
		var err error
		if tables[i], err = shardsOf(ctx, cell); err != nil {
			return err
		}
		if cell.Fresh {
			reportMissingShards(cell)
			tables[i].reportNoRows()
		}
	}
	for _, kind := range groupBy(tables, func(t *sharded) string { return t.Kind }) {
		reportColumns(kind)
	}
	for _, splits := range groupBy(tables, func(t *sharded) datasetID { return datasetOf(t.Cell.Cell) }) {
		if err := reportSharedRows(ctx, set, splits); err != nil {
			return err
		}
	}
	return nil
}

// groupBy splits values by a key, and keeps their order.
func groupBy[V any, K comparable](values []V, keyOf func(V) K) [][]V {
	var groups [][]V
	positions := map[K]int{}
	for _, value := range values {
		key := keyOf(value)
		at, known := positions[key]
		if !known {
			at = len(groups)
			positions[key] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], value)
	}
	return groups
}

// hasNoRows is false for a file that could not be read, which has no facts.
func hasNoRows(encoded release.Facts) bool {
	return len(encoded) > 0 && release.FactsAs[Facts](encoded).Rows == 0
}

func total(files release.Files) release.Facts {
	var sum Facts
	for _, file := range files {
		if len(file.Facts) == 0 {
			return nil // a sum without this shard would be wrong
		}
		sum.add(release.FactsAs[Facts](file.Facts))
	}
	return release.NewFacts(sum)
}

func summarize(encoded release.Facts) []string {
	facts := release.FactsAs[Facts](encoded)
	return append(check.Counted(facts.Rows, "row"), check.Counted(int64(len(facts.Columns)), "column")...)
}

func preview(inspection check.Inspection) (check.Preview, error) {
	kept, err := check.SketchAs[sketch](inspection)
	if kept == nil {
		return check.Preview{}, err
	}
	var shown check.Preview
	for _, column := range release.FactsAs[Facts](inspection.Facts).Columns {
		shown.Columns = append(shown.Columns, check.Heading{Name: column.Name, Type: column.describe()})
	}
	for _, cells := range kept.Rows {
		row := make([]string, min(len(shown.Columns), PreviewColumns))
		copy(row, cells)
		shown.Rows = append(shown.Rows, row)
	}
	return shown, nil
}

// Loader returns the lines that open a file with one of the builders of the datasets library.
func Loader(builder string) check.Loader {
	return check.Loader{
		Tool: "datasets",
		Code: "from datasets import load_dataset\ntable = load_dataset(\"" + builder + "\", data_files=%q, split=\"train\")",
	}
}
