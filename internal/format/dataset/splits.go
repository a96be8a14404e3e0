package dataset

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var ruleSharedRows = check.WarningRule("dataset/shared-rows",
	"Rows of a validation or test split are also in train, under the same ID or another.",
	"scores on this split will be too high; remove the rows from one of the two")

// A split is the part that a cell plays in its dataset.
type split int

const (
	noSplit split = iota
	trainSplit
	heldOutSplit
)

var splitWords = map[string]split{
	"train": trainSplit, "training": trainSplit,
	"validation": heldOutSplit, "valid": heldOutSplit, "val": heldOutSplit, "dev": heldOutSplit, "devtest": heldOutSplit,
	"test": heldOutSplit, "testing": heldOutSplit, "eval": heldOutSplit, "evaluation": heldOutSplit,
}

// splitOf goes by the words in a cell's variant, such as test_matched, or else in its kind.
func splitOf(cell collection.Cell) split {
	name := strings.ToLower(cmp.Or(cell.Variant, cell.Kind))
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if s, ok := splitWords[word]; ok {
			return s
		}
	}
	return noSplit
}

// A datasetID is what the splits of one dataset have in common.
type datasetID struct{ region, kind string }

func datasetOf(cell collection.Cell) datasetID {
	if cell.Variant == "" {
		return datasetID{region: cell.Region} // each split is a kind
	}
	return datasetID{cell.Region, cell.Kind}
}

// reportSharedRows counts, in each held-out split of one dataset, the rows that are also in train.
func reportSharedRows(ctx context.Context, set *check.Set, splits []*sharded) error {
	var train, heldOut []*sharded
	for _, t := range splits {
		switch split := splitOf(t.Cell.Cell); {
		case t.total.Rows == 0:
		case split == trainSplit:
			train = append(train, t)
		case split == heldOutSplit:
			heldOut = append(heldOut, t)
		}
	}
	freshTrain := slices.IndexFunc(train, func(t *sharded) bool { return t.Fresh })
	if freshTrain < 0 {
		heldOut = slices.DeleteFunc(heldOut, func(t *sharded) bool { return !t.Fresh })
	}
	if len(train) == 0 || len(heldOut) == 0 {
		return nil
	}

	traces, err := set.Traces(ctx, itemsOf(slices.Concat(train, heldOut)...))
	if err != nil {
		return err
	}
	hashesOf := func(tables ...*sharded) rowHashes { return hashesIn(ctx, traces, tables) }
	var heldOutHashes []rowHashes
	for _, t := range heldOut {
		heldOutHashes = append(heldOutHashes, hashesOf(t))
	}
	counts, err := countShared(hashesOf(train...), heldOutHashes, setCapacity)
	if err != nil {
		return err
	}

	for i, t := range heldOut {
		if counts[i] == 0 {
			continue
		}
		shared, all := words.Count(counts[i], "row"), humanize.Comma(t.total.Rows)
		if t.Fresh {
			t.Add(ruleSharedRows, 0, "it shares %s with %s, out of its %s", shared, pathsOf(train), all)
		} else {
			train[freshTrain].Add(ruleSharedRows, 0, "it holds %s of %s, out of its %s", shared, t.Path, all)
		}
	}
	return nil
}

func itemsOf(tables ...*sharded) (items []*check.Item) {
	for _, t := range tables {
		for _, s := range t.shards {
			items = append(items, s.item)
		}
	}
	return items
}

func pathsOf(tables []*sharded) string {
	var paths []string
	for _, t := range tables {
		paths = append(paths, t.Path)
	}
	return words.Some(paths)
}

// hashesIn gives the hashes that Table.AddRow left in the traces of some tables' shards.
func hashesIn(ctx context.Context, traces map[*check.Item]*check.Trace, tables []*sharded) rowHashes {
	var rows int64
	for _, t := range tables {
		rows += t.total.Rows
	}
	each := func(visit func(block []byte)) error {
		for _, it := range itemsOf(tables...) {
			if err := traces[it].Each(ctx, visit); err != nil {
				return err
			}
		}
		return nil
	}
	return rowHashes{rows, each}
}
