package check

import "slices"

// A seenSet finds repeats among millions of hashes, in half the memory of a
// map and never more than 64 MiB. Past seenCapacity it forgets what it held
// and starts again, so it may miss a repeat but invents none.
type seenSet struct {
	expected int64 // hashes; a good guess spares growing
	// Shards grow one at a time, which keeps the peak near the final size.
	shards [shardCount]struct {
		slots []uint64 // open addressing; 0 is free
		used  int
	}
	forgot bool
}

const (
	shardCount    = 256
	maxShardSlots = 1 << 15
	seenCapacity  = 7_000_000 // a little under 7/8 of all slots
	maxSeenBytes  = shardCount * maxShardSlots * 8
)

// seenSetFor guesses a table's rows from its size. In the published files a
// row takes 8 bytes with gzip, and 20 without.
func seenSetFor(f Subject) *seenSet {
	if compressionNamed(f.Path) == "" {
		return &seenSet{expected: f.Size / 20}
	}
	return &seenSet{expected: f.Size / 8}
}

// seenBytes returns the memory that inspecting a file is expected to take for its seenSet.
func seenBytes(f Subject) int64 {
	if !isTable(f.Format) {
		return 0
	}
	return shardCount * seenSetFor(f).firstSlots() * 8
}

func (s *seenSet) firstSlots() int64 { return min(s.expected/shardCount*3/2+8, maxShardSlots) }

// add reports whether the hash is new.
func (s *seenSet) add(hash uint64) bool {
	shard, hash := &s.shards[hash>>56], max(hash, 1)
	if shard.slots == nil {
		shard.slots = make([]uint64, s.firstSlots())
	}
	if !insert(shard.slots, hash) {
		return false
	}
	old := shard.slots
	switch shard.used++; {
	case shard.used < len(old)/8*7:
	case len(old) < maxShardSlots:
		shard.slots = make([]uint64, min(2*len(old), maxShardSlots))
		for _, held := range old {
			if held != 0 {
				insert(shard.slots, held)
			}
		}
	default:
		clear(old)
		insert(old, hash)
		shard.used, s.forgot = 1, true
	}
	return true
}

func insert(slots []uint64, hash uint64) bool {
	for i := int(uint64(uint32(hash)) * uint64(len(slots)) >> 32); slots[i] != hash; {
		if slots[i] == 0 {
			slots[i] = hash
			return true
		}
		if i++; i == len(slots) {
			i = 0
		}
	}
	return false
}

// scramble spreads a number's bits, and gives no two numbers the same hash.
func scramble(n int64) uint64 {
	x := uint64(n)
	x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}

// A shortlist keeps the first few of a long stream of values, in some order.
type shortlist[T any] struct {
	size    int
	compare func(a, b T) int
	kept    []T
	cut     bool // kept[size-1] is the last value that may yet be among them
}

// admits spares the caller from making a value that add would drop.
func (s *shortlist[T]) admits(value T) bool { return !s.cut || s.compare(value, s.kept[s.size-1]) < 0 }

func (s *shortlist[T]) add(value T) {
	if s.kept = append(s.kept, value); len(s.kept) == 2*s.size {
		s.kept, s.cut = s.list(), true
	}
}

func (s *shortlist[T]) list() []T {
	slices.SortFunc(s.kept, s.compare)
	return s.kept[:min(s.size, len(s.kept))]
}
