package dataset

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/ingeotec/acervo/internal/format/bounded"
)

func numbers(from, to int64) rowHashes {
	return rowHashes{to - from, func(visit func([]byte)) error {
		for n := from; n < to; n++ {
			visit(binary.LittleEndian.AppendUint64(nil, bounded.Scramble(n)))
		}
		return nil
	}}
}

func TestSharedRowsAreCountedExactlyInAnyMemory(t *testing.T) {
	for _, capacity := range []int64{500, 7000, setCapacity} {
		got, err := countShared(numbers(0, 50_000), []rowHashes{numbers(49_000, 60_000), numbers(55_000, 56_000), numbers(0, 1)}, capacity)
		if err != nil || !slices.Equal(got, []int64{1000, 0, 1}) {
			t.Errorf("with room for %d: got %v, %v", capacity, got, err)
		}
	}
}
