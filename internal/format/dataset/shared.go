package dataset

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"golang.org/x/sync/errgroup"
)

const (
	// setCapacity is how many held-out rows a searcher takes at a time, in 48 MB.
	setCapacity = 3_000_000
	// searchers is how many work side by side. Each goes through all the hashes, so more would gain little.
	searchers = 2
	// maxLabels is the most values that a column of labels is taken to have.
	maxLabels = 200
)

// rowHashes are the hashes of a split's rows, in blocks as Table.AddRow wrote
// them. They can be gone through many times, also at once.
type rowHashes struct {
	rows int64
	each func(visit func(block []byte)) error
}

// countShared returns how many rows of each held-out split are in train. It cuts
// the hashes' range into parts that each have at most about capacity such rows.
func countShared(train rowHashes, heldOut []rowHashes, capacity int64) ([]int64, error) {
	var rows int64
	for _, split := range heldOut {
		rows += split.rows
	}
	rounds := (rows + searchers*capacity - 1) / (searchers * capacity)
	parts := searchers * rounds

	var all [searchers]searcher
	var group errgroup.Group
	for i := range all {
		s := &all[i]
		s.set.slots = make([]uint64, 2*rows/parts+1024)
		s.counts = make([]int64, len(heldOut))
		group.Go(func() error {
			for part := int64(i); part < parts; part += searchers {
				s.sorter.part, s.sorter.parts = uint64(part), uint64(parts)
				if err := s.search(train, heldOut); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	counts := make([]int64, len(heldOut))
	var distinct, trainMatches int64
	for i := range all {
		distinct += all[i].set.distinct
		trainMatches += all[i].trainMatches
		for split, count := range all[i].counts {
			counts[split] += count
		}
	}
	// In a table of IDs and labels, the few labels are all that is compared, and they are meant to repeat.
	onlyLabels := distinct <= maxLabels && 4*distinct <= trainMatches && 10*trainMatches >= 9*train.rows
	if onlyLabels {
		clear(counts)
	}
	return counts, nil
}

// A searcher counts the shared rows in some parts of the hashes' range, one after another.
type searcher struct {
	sorter       hashSorter
	set          rowSet
	trainMatches int64
	counts       []int64 // for each held-out split
}

// search counts those in the sorter's part.
func (s *searcher) search(train rowHashes, heldOut []rowHashes) error {
	clear(s.set.slots)
	for _, split := range heldOut {
		if err := s.sorter.each(split, s.set.add); err != nil {
			return err
		}
	}
	var matches int64
	err := s.sorter.each(train, func(keys []uint64) { matches += s.set.mark(keys) })
	if err != nil || matches == 0 {
		return err
	}
	s.trainMatches += matches
	for i, split := range heldOut {
		if err := s.sorter.each(split, func(keys []uint64) { s.counts[i] += s.set.countMarked(keys) }); err != nil {
			return err
		}
	}
	return nil
}

// A hashSorter turns the hashes in one part of their range into keys, and gathers
// these in batches that share their highest bits. A batch then meets only a small
// stretch of a rowSet, which fits in the processor's cache. Waiting for memory
// at each key would take most of the search's time.
type hashSorter struct {
	part, parts uint64
	keys        []uint64 // of the last block
	batches     [1 << batchBits][]uint64
}

const (
	batchBits = 7
	batchSize = 8 << 10 // 8 MB in all
)

func (s *hashSorter) each(rows rowHashes, visit func(keys []uint64)) error {
	err := rows.each(func(block []byte) {
		for _, key := range s.keysOf(block) {
			batch := &s.batches[key>>(64-batchBits)]
			*batch = append(*batch, key)
			if len(*batch) == batchSize {
				visit(*batch)
				*batch = (*batch)[:0]
			}
		}
	})
	for i, batch := range s.batches {
		visit(batch)
		s.batches[i] = batch[:0]
	}
	return err
}

// keysOf keeps the hashes that fall in the part, and stretches them over the whole range.
func (s *hashSorter) keysOf(block []byte) []uint64 {
	s.keys = slices.Grow(s.keys[:0], len(block)/8)
	keys, wanted, parts := s.keys[:len(block)/8], s.part, s.parts
	kept := 0
	for i := range keys {
		part, key := bits.Mul64(binary.LittleEndian.Uint64(block[8*i:]), parts)
		keys[kept] = key // even if it is not kept, which spares a branch that no processor could predict
		if part == wanted {
			kept++
		}
	}
	return keys[:kept]
}

// A rowSet holds keys, each with a mark. Their slots are in the order of their highest bits.
type rowSet struct {
	slots    []uint64 // open addressing; 0 is free
	distinct int64    // over all parts so far
	touched  uint64   // keeps the compiler from dropping the reads of prefetch
}

// The two lowest bits of a slot.
const (
	marked   = 1
	occupied = 2
)

// home returns the first slot that a key may have.
func (s *rowSet) home(key uint64) uint64 {
	at, _ := bits.Mul64(key, uint64(len(s.slots)))
	return at
}

// slot returns where a key is or would be. The set has room for twice the keys
// that a part can expect. Should it fill all the same, further keys are not kept.
func (s *rowSet) slot(key uint64) *uint64 {
	at, size := s.home(key), uint64(len(s.slots))
	for range size {
		if held := s.slots[at]; held == 0 || held|marked == key|occupied|marked {
			return &s.slots[at]
		}
		at++
		if at == size {
			at = 0
		}
	}
	return new(uint64)
}

// prefetch asks for many slots at once, so that the waits for them overlap.
func (s *rowSet) prefetch(keys []uint64) {
	var sum uint64
	for _, key := range keys {
		sum += s.slots[s.home(key)]
	}
	s.touched += sum
}

func (s *rowSet) add(keys []uint64) {
	s.prefetch(keys)
	for _, key := range keys {
		if slot := s.slot(key); *slot == 0 {
			*slot = key&^marked | occupied
			s.distinct++
		}
	}
}

// mark marks those of the keys that the set holds, and counts them.
func (s *rowSet) mark(keys []uint64) (count int64) {
	s.prefetch(keys)
	for _, key := range keys {
		if slot := s.slot(key); *slot != 0 {
			*slot |= marked
			count++
		}
	}
	return count
}

func (s *rowSet) countMarked(keys []uint64) (count int64) {
	s.prefetch(keys)
	for _, key := range keys {
		if *s.slot(key)&marked != 0 {
			count++
		}
	}
	return count
}
