package durable

import (
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// flushEvery is small enough that a copy's buffers hold what comes during a flush.
	flushEvery = 16 << 20
	// cachedRate is a speed, in bytes a second, that shows a write to have reached only a cache.
	// A slower disk is at work already, and if it spins, each flush would cost it a seek.
	cachedRate = 500e6
)

// A flusher flushes a file while it is still being written. Left to the end, the
// flush of gigabytes takes seconds, in which the processor and the network are idle.
type flusher struct {
	flush     func() error
	running   errgroup.Group
	unflushed int
}

func newFlusher(flush func() error) *flusher {
	f := &flusher{flush: flush}
	f.running.SetLimit(1)
	return f
}

// wrote notes a write, and starts a flush if one is due and none is under way.
func (f *flusher) wrote(n int, took time.Duration) {
	f.unflushed += n
	onlyCached := float64(n) > cachedRate*took.Seconds()
	if onlyCached && f.unflushed >= flushEvery && f.running.TryGo(f.flush) {
		f.unflushed = 0
	}
}

// wait returns the first failure of any flush. A later flush would not repeat it, though the bytes are lost.
func (f *flusher) wait() error { return f.running.Wait() }
