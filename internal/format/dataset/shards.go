package dataset

import (
	"context"
	"fmt"
	"strconv"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
)

var (
	ruleNoRows = check.ErrorRule("dataset/no-rows", "A table has no rows in any of its shards.", "export it again")
	ruleShards = check.ErrorRule("dataset/shards", "Shards named as in train-00001-of-00004 lack one of their number, or come from two exports.",
		"copy every shard of one export, and no others")
)

// A sharded is a cell with the facts of its files.
type sharded struct {
	*check.Cell
	shards []shard // those that could be read
	total  Facts
}

type shard struct {
	item *check.Item
	Facts
}

func shardsOf(ctx context.Context, cell *check.Cell) (*sharded, error) {
	t := &sharded{Cell: cell}
	for _, it := range cell.Files {
		inspection, err := it.Inspection(ctx)
		if err != nil {
			return nil, err
		}
		if inspection.Sketch != nil {
			facts := release.FactsAs[Facts](inspection.Facts)
			t.shards = append(t.shards, shard{it, facts})
			t.total.add(facts)
		}
	}
	return t, nil
}

// whole reports whether every shard could be read.
func (t *sharded) whole() bool { return len(t.shards) == len(t.Files) }

func (t *sharded) reportNoRows() {
	if t.whole() && t.total.Rows == 0 {
		t.Add(ruleNoRows, 0, "the table has no rows")
	}
}

// shardName takes apart train-00001-of-00004.parquet. A hash may follow the numbers.
var shardName = lazy.Regexp(`^(.*?)(\d{1,9})[-_]of[-_](\d{1,9})(\D[^/]*)?$`)

// A numbered is a shard whose name gives its place in an export.
type numbered struct {
	place, prefix string
	number, count int
	digits        int
}

func reportMissingShards(cell *check.Cell) {
	var shards []numbered
	for _, it := range cell.Files {
		if parts := shardName().FindStringSubmatch(it.Place); parts != nil {
			number, _ := strconv.Atoi(parts[2])
			count, _ := strconv.Atoi(parts[3])
			shards = append(shards, numbered{it.Place, parts[1], number, count, len(parts[2])})
		}
	}
	for _, export := range groupBy(shards, func(s numbered) string { return s.prefix }) {
		if fault := faultOfExport(export); fault != "" {
			cell.Add(ruleShards, 0, "%s", fault)
		}
	}
}

// faultOfExport says what keeps shards from being one whole export, or returns "".
func faultOfExport(shards []numbered) string {
	count := shards[0].count
	places := map[int]string{}
	for _, s := range shards {
		switch {
		case s.count != count:
			return fmt.Sprintf("%s and %s are of different exports", shards[0].place, s.place)
		case places[s.number] != "":
			return fmt.Sprintf("%s and %s have the same number", places[s.number], s.place)
		case s.number > count:
			return fmt.Sprintf("%s is numbered past the last shard", s.place)
		}
		places[s.number] = s.place
	}
	if len(shards) > count {
		return fmt.Sprintf("there are %s, and their names promise %d", words.Count(len(shards), "shard"), count)
	}
	if len(shards) == count && (places[0] == "" || places[count] == "") {
		return ""
	}

	missing := 0
	if places[0] == "" && places[count] != "" {
		missing = 1 // some tools count from 1
	}
	for places[missing] != "" {
		missing++
	}
	return fmt.Sprintf("the shard numbered %0*d is missing: the names promise %s", shards[0].digits, missing, words.Count(count, "shard"))
}
