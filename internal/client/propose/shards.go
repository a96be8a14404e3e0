package propose

import (
	"path"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

var (
	// As datasets writes them, perhaps with a hash: train-00001-of-00004-2a1df75c.parquet.
	countedShard = lazy.Regexp(`^(.*?)\d+-of-\d+(-[0-9a-f]{8,})?$`)
	// As Spark, Dask and DuckDB write them: part-00001-c000.snappy.parquet, train_1.parquet, 0001.parquet.
	numberedShard = lazy.Regexp(`^(?:(part-)(\d+)-.*|((?:.*[-_.]|.*(?:part|shard|chunk))?)(\d+))$`)
)

// manyFiles is more than any grid has regions.
const manyFiles = 400

// joinShards puts one part in the place of each set of shards.
func joinShards(files []part) []part {
	for _, join := range []func([]part) []part{joinCounted, joinNumbered, joinMany} {
		files = join(files)
	}
	return files
}

func joinCounted(files []part) []part {
	return join(files, func([]part) bool { return true }, func(stem string) (string, bool) {
		match := countedShard().FindStringSubmatch(stem)
		if match == nil {
			return "", false
		}
		return match[1], true
	})
}

// joinNumbered joins tables that are numbered from the start, which years and sizes are not.
func joinNumbered(files []part) []part {
	areShards := func(group []part) bool {
		for _, f := range group {
			stem, _ := split(f.name())
			match := numberedShard().FindStringSubmatch(stem)
			digits := match[2] + match[4]
			isFirst := strings.TrimLeft(digits, "0") == "" || len(group) > 1 && strings.TrimLeft(digits, "0") == "1"
			if isFirst && f.format.Table {
				return true
			}
		}
		return false
	}
	return join(files, areShards, func(stem string) (string, bool) {
		match := numberedShard().FindStringSubmatch(stem)
		if match == nil {
			return "", false
		}
		return match[1] + match[3], true
	})
}

// joinMany joins a folder's files of one type, such as recordings, if they are too many to name.
func joinMany(files []part) []part {
	areMany := func(group []part) bool { return len(group) > manyFiles }
	return join(files, areMany, func(stem string) (string, bool) { return "", !strings.Contains(stem, shardMark) })
}

// join groups the files that have the same folder, prefix and extension, and joins the groups that are shards.
func join(files []part, areShards func([]part) bool, prefixOf func(stem string) (string, bool)) (joined []part) {
	patternOf := func(f part) string {
		stem, ext := split(f.name())
		if prefix, ok := prefixOf(stem); ok {
			return path.Join(path.Dir(f.path), prefix+shardMark+ext)
		}
		return f.path
	}
	for _, group := range groupBy(files, patternOf) {
		first := group[0]
		if pattern := patternOf(first); pattern != first.path && areShards(group) {
			group = []part{{path: pattern, format: first.format}}
		}
		joined = append(joined, group...)
	}
	return joined
}
