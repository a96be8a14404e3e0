package corpus

import (
	"cmp"
	"slices"
)

// A Draw picks, of the tweets that it is offered, the Size whose IDs come
// first in an order that Seed fixes. That is a uniform sample which does not
// depend on the order of the offers, and which a larger one contains.
type Draw[T any] struct {
	Size int
	Seed uint64

	held []drawn[T]
	full bool
	last uint64 // the rank past which nothing can be picked, once full
}

type drawn[T any] struct {
	rank uint64
	item T
}

// Offer calls item if the tweet may be picked.
func (d *Draw[T]) Offer(id int64, item func() T) {
	rank := mix(uint64(id) ^ mix(d.Seed))
	if d.Size == 0 || d.full && rank > d.last {
		return
	}
	d.held = append(d.held, drawn[T]{rank, item()})
	if len(d.held) >= 2*d.Size {
		d.trim()
		d.full = true
		d.last = d.held[d.Size-1].rank
	}
}

func (d *Draw[T]) trim() {
	slices.SortFunc(d.held, func(a, b drawn[T]) int { return cmp.Compare(a.rank, b.rank) })
	d.held = slices.Delete(d.held, min(d.Size, len(d.held)), len(d.held))
}

// Picked returns the items in the order of the draw, so that any first few are a sample too.
func (d *Draw[T]) Picked() []T {
	d.trim()
	items := make([]T, len(d.held))
	for i, h := range d.held {
		items[i] = h.item
	}
	return items
}

// mix is SplitMix64's output function: one to one, so that no two IDs tie.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
