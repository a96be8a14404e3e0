// Package bounded holds the structures with which formats sum up a file of any
// length in a bounded amount of memory.
package bounded

// A SeenSet finds repeats among millions of hashes, in half the memory of a
// map and never more than 64 MiB. Past SeenCapacity it forgets what it held
// and starts again, so it may miss a repeat but invents none.
type SeenSet struct {
	Expected int64 // hashes; a good guess spares growing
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
)

// SeenCapacity is how many hashes a SeenSet is sure to remember: a little under 7/8 of all its slots.
const SeenCapacity = 7_000_000

// Forgot reports whether a repeat may have been missed.
func (s *SeenSet) Forgot() bool { return s.forgot }

// ExpectedBytes returns the memory that the set takes if Expected is right.
func (s *SeenSet) ExpectedBytes() int64 { return shardCount * s.firstSlots() * 8 }

func (s *SeenSet) firstSlots() int64 { return min(s.Expected/shardCount*3/2+8, maxShardSlots) }

// Add reports whether the hash is new.
func (s *SeenSet) Add(hash uint64) bool {
	shard := &s.shards[hash>>56]
	hash = max(hash, 1)
	if shard.slots == nil {
		shard.slots = make([]uint64, s.firstSlots())
	}
	if !insert(shard.slots, hash) {
		return false
	}
	old := shard.slots
	shard.used++
	switch {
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
		i++
		if i == len(slots) {
			i = 0
		}
	}
	return false
}

// Scramble spreads a number's bits, and gives no two numbers the same hash.
func Scramble(n int64) uint64 {
	x := uint64(n)
	x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}
