package batch

import (
	"slices"
	"sync"
)

// Buffers lends buffers that are of about one size. To allocate and clear a new one
// for each file or batch costs about as much as hashing it. The zero value is ready.
type Buffers struct{ pool sync.Pool }

// Borrow returns a buffer of that size with any content, and the function that gives it back.
func (b *Buffers) Borrow(size int64) (buffer []byte, giveBack func()) {
	held, ok := b.pool.Get().(*[]byte)
	if !ok {
		held = &[]byte{}
	}
	*held = slices.Grow((*held)[:0], int(size))
	return (*held)[:size], func() { b.pool.Put(held) }
}
