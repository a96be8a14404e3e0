package compare

import (
	"bytes"
	"hash/maphash"
	"slices"
)

// A numbering numbers tokens as they first come. A map from strings took most
// of a lexical comparison's time, waiting on memory; this table can be read
// ahead, and gives the collector no pointers to follow.
type numbering struct {
	text  []byte
	ends  []int  // of each token in text, after a first 0
	slots []slot // a hash table, at most half full
	sink  int    // keeps the compiler from dropping readAhead
}

type slot struct {
	hash  uint32
	after int32 // the token's number plus one; 0 if the slot is free
}

func newNumbering() *numbering { return &numbering{ends: []int{0}, slots: make([]slot, 64)} }

var seed = maphash.MakeSeed()

func hashOf(token string) uint32 { return uint32(maphash.String(seed, token)) }

func (n *numbering) len() int32                { return int32(len(n.ends) - 1) }
func (n *numbering) at(number int32) string    { return string(n.bytes(number)) }
func (n *numbering) bytes(number int32) []byte { return n.text[n.ends[number]:n.ends[number+1]] }
func (n *numbering) slot(hash uint32) *slot    { return &n.slots[int(hash)&(len(n.slots)-1)] }

func (n *numbering) number(token string, hash uint32) int32 {
	if 2*len(n.ends) > len(n.slots) {
		n.grow()
	}
	for i := hash; ; i++ {
		s := n.slot(i)
		if s.after == 0 {
			n.text = append(n.text, token...)
			n.ends = append(n.ends, len(n.text))
			*s = slot{hash, n.len()}
			return s.after - 1
		}
		if s.hash == hash && string(n.bytes(s.after-1)) == token {
			return s.after - 1
		}
	}
}

// readAhead brings into the cache what number will need for these hashes. With
// no branch between them, the processor waits for many reads at once.
func (n *numbering) readAhead(hashes []uint32) {
	if len(n.text) == 0 {
		return
	}
	var sum int
	for _, hash := range hashes {
		sum += int(n.slot(hash).after)
	}
	for _, hash := range hashes {
		sum += int(n.text[max(0, n.ends[n.slot(hash).after]-1)])
	}
	n.sink = sum
}

func (n *numbering) grow() {
	old := n.slots
	n.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.after != 0 {
			i := s.hash
			for n.slot(i).after != 0 {
				i++
			}
			*n.slot(i) = s
		}
	}
}

// sorted returns the numbers in their tokens' order.
func (n *numbering) sorted() []int32 {
	numbers := make([]int32, n.len())
	for i := range numbers {
		numbers[i] = int32(i)
	}
	slices.SortFunc(numbers, func(a, b int32) int { return bytes.Compare(n.bytes(a), n.bytes(b)) })
	return numbers
}
