package bounded

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSeenSetIsASet(t *testing.T) {
	var seen SeenSet
	for round, want := range []bool{true, false} {
		for id := range int64(100_000) {
			if seen.Add(Scramble(id+1)) != want {
				t.Fatalf("round %d: wrong about %d", round, id)
			}
		}
	}
}

func TestAFullSeenSetForgetsAndInventsNothing(t *testing.T) {
	var seen SeenSet
	for id := range int64(3 * maxShardSlots) {
		if hash := Scramble(id+1) >> 8; !seen.Add(hash) || seen.Add(hash) { // all in one shard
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
		list := Shortlist[int]{Size: 3, Compare: cmp.Compare[int]}
		for _, value := range values {
			if list.Admits(value) {
				list.Add(value)
			}
		}
		if slices.Sort(values); !slices.Equal(list.List(), values[:min(3, len(values))]) {
			t.Fatalf("got %v", list.List())
		}
	})
}

func TestNoRepeatIsMissedWithinTheLimit(t *testing.T) {
	seen := SeenSet{Expected: SeenCapacity}
	for id := range int64(SeenCapacity) {
		seen.Add(Scramble(id))
	}
	if seen.forgot {
		t.Error("it forgot")
	}
}
