package check

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSeenSetIsASet(t *testing.T) {
	var seen seenSet
	for round, want := range []bool{true, false} {
		for id := range int64(100_000) {
			if seen.add(scramble(id+1)) != want {
				t.Fatalf("round %d: wrong about %d", round, id)
			}
		}
	}
}

func TestAFullSeenSetForgetsAndInventsNothing(t *testing.T) {
	var seen seenSet
	for id := range int64(3 * maxShardSlots) {
		if hash := scramble(id+1) >> 8; !seen.add(hash) || seen.add(hash) { // all in one shard
			t.Fatalf("wrong about %d", id)
		}
	}
	if !seen.forgot || len(seen.shards[0].slots) != maxShardSlots {
		t.Errorf("forgot is %v, with %d slots", seen.forgot, len(seen.shards[0].slots))
	}
}

func TestShortlistKeepsWhatSortingWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.IntRange(0, 50)).Draw(t, "values")
		list := shortlist[int]{size: 3, compare: cmp.Compare[int]}
		for _, value := range values {
			if list.admits(value) {
				list.add(value)
			}
		}
		if slices.Sort(values); !slices.Equal(list.list(), values[:min(3, len(values))]) {
			t.Fatalf("got %v", list.list())
		}
	})
}
