package dataset

import (
	"iter"
	"math/bits"
	"slices"
)

// setCapacity is how many held-out rows are searched for at a time, in 64 MB.
const setCapacity = 4_000_000

// maxLabels is the most values that a column of labels is taken to have.
const maxLabels = 200

// rowHashes are the hashes of a split's rows, which can be gone through many times.
type rowHashes struct {
	rows int64
	each func(visit func(hashes []uint64)) error
}

// countShared returns how many rows of each held-out split are in train. If they
// are more than capacity, it takes a part of the hashes' range at a time.
func countShared(train rowHashes, heldOut []rowHashes, capacity int64) ([]int64, error) {
	var rows int64
	for _, split := range heldOut {
		rows += split.rows
	}
	parts := (rows + capacity - 1) / capacity
	set := &rowSet{parts: uint64(parts), slots: make([]uint64, 2*rows/parts+1024)}

	counts := make([]int64, len(heldOut))
	var trainMatches int64
	for ; set.part < set.parts; set.part++ {
		clear(set.slots)
		for _, split := range heldOut {
			if err := split.each(set.add); err != nil {
				return nil, err
			}
		}
		if err := train.each(func(hashes []uint64) { trainMatches += set.mark(hashes) }); err != nil {
			return nil, err
		}
		for i, split := range heldOut {
			if err := split.each(func(hashes []uint64) { counts[i] += set.countMarked(hashes) }); err != nil {
				return nil, err
			}
		}
	}

	// In a table of IDs and labels, the few labels are all that is compared, and they are meant to repeat.
	onlyLabels := set.distinct <= maxLabels && 4*set.distinct <= trainMatches && 10*trainMatches >= 9*train.rows
	if onlyLabels {
		clear(counts)
	}
	return counts, nil
}

// A rowSet holds the hashes that fall in one part of their range, each with a mark.
type rowSet struct {
	part, parts uint64
	slots       []uint64 // open addressing; 0 is free
	distinct    int64    // over all parts so far
	touched     uint64   // keeps the compiler from dropping the reads that prefetch
}

// The two lowest bits of a slot.
const (
	marked   = 1
	occupied = 2
)

// home returns the first slot that a hash may have, or false if it falls in another part.
func (s *rowSet) home(hash uint64) (at uint64, ok bool) {
	part, rest := bits.Mul64(hash, s.parts)
	at, _ = bits.Mul64(rest, uint64(len(s.slots)))
	return at, part == s.part
}

// slot returns where a hash is or would be, or nil if it falls in another part.
func (s *rowSet) slot(hash uint64) *uint64 {
	at, ok := s.home(hash)
	if !ok {
		return nil
	}
	size := uint64(len(s.slots))
	for range size {
		if held := s.slots[at]; held == 0 || held|marked == hash|occupied|marked {
			return &s.slots[at]
		}
		if at++; at == size {
			at = 0
		}
	}
	return nil // full, which only hashes chosen to crowd one part could bring about
}

// prefetched yields hashes whose slots it has just asked for, many at a time.
// Waiting for each slot in turn would take most of the search's time.
func (s *rowSet) prefetched(hashes []uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for batch := range slices.Chunk(hashes, 256) {
			for _, hash := range batch {
				if at, ok := s.home(hash); ok {
					s.touched += s.slots[at]
				}
			}
			for _, hash := range batch {
				if !yield(hash) {
					return
				}
			}
		}
	}
}

func (s *rowSet) add(hashes []uint64) {
	for hash := range s.prefetched(hashes) {
		if slot := s.slot(hash); slot != nil && *slot == 0 {
			*slot = hash&^marked | occupied
			s.distinct++
		}
	}
}

// mark marks those of the hashes that the set holds, and counts them.
func (s *rowSet) mark(hashes []uint64) (count int64) {
	for hash := range s.prefetched(hashes) {
		if slot := s.slot(hash); slot != nil && *slot != 0 {
			*slot |= marked
			count++
		}
	}
	return count
}

func (s *rowSet) countMarked(hashes []uint64) (count int64) {
	for hash := range s.prefetched(hashes) {
		if slot := s.slot(hash); slot != nil && *slot&marked != 0 {
			count++
		}
	}
	return count
}
