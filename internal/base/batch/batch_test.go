package batch

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for name, test := range map[string]struct {
		sizes   []int64
		alone   int
		batches []int
	}{
		"too few":       {[]int64{1, 2, Small + 1}, 3, nil},
		"full by count": {append(slices.Repeat([]int64{0}, 501), Small+1), 1, []int{500, 1}},
		"full by size":  {slices.Repeat([]int64{Small}, 33), 0, []int{32, 1}},
	} {
		alone, batches := Split(test.sizes, func(size int64) int64 { return size })
		var counts []int
		for _, batch := range batches {
			counts = append(counts, len(batch))
		}
		if len(alone) != test.alone || !slices.Equal(counts, test.batches) {
			t.Errorf("%s: got %d alone, and batches of %v", name, len(alone), counts)
		}
	}
}
