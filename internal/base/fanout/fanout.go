// Package fanout reads a stream once for several consumers that work side by side.
package fanout

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// Align is what direct I/O needs of addresses, lengths and offsets.
const Align = 4096

// A ring is the size and number of the chunks that one copy may hold.
type ring struct {
	chunkSize, inFlight int
	chunks              sync.Pool
}

var (
	// inCache is small enough that the writers find each chunk in the processor's cache.
	inCache = &ring{chunkSize: 512 << 10, inFlight: 8}
	// forDisk gives a disk large requests, and holds what comes while the disk is flushed.
	forDisk = &ring{chunkSize: 8 << 20, inFlight: 3}
)

type chunk struct {
	data    []byte
	pending atomic.Int32 // writers that have yet to see it
}

func (g *ring) take() *chunk {
	if c, ok := g.chunks.Get().(*chunk); ok {
		return c
	}
	return newChunk(g.chunkSize)
}

// Copy writes all of r to each of one or more writers, each on a goroutine of its own,
// and returns the number of bytes read. When r fails, the writers still get what it gave.
func Copy(r io.Reader, writers ...io.Writer) (int64, error) { return inCache.copy(r, writers) }

// CopyToDisk is Copy where a writer is a file. Every write but the last is large and aligned.
func CopyToDisk(r io.Reader, writers ...io.Writer) (int64, error) { return forDisk.copy(r, writers) }

func (g *ring) copy(r io.Reader, writers []io.Writer) (int64, error) {
	var (
		wg      sync.WaitGroup
		failure atomic.Pointer[error]
		slots   = make(chan struct{}, g.inFlight)
		queues  = make([]chan *chunk, len(writers))
	)
	for i, w := range writers {
		queues[i] = make(chan *chunk, g.inFlight)
		wg.Go(func() {
			for c := range queues[i] {
				if failure.Load() == nil && len(c.data) > 0 {
					if _, err := w.Write(c.data); err != nil {
						failure.CompareAndSwap(nil, &err)
					}
				}
				if c.pending.Add(-1) == 0 {
					g.chunks.Put(c)
					<-slots
				}
			}
		})
	}

	var total int64
	var err error
	for err == nil && failure.Load() == nil {
		slots <- struct{}{}
		c := g.take()
		c.data, err = Fill(r, c.data[:g.chunkSize])
		total += int64(len(c.data))
		c.pending.Store(int32(len(writers)))
		for _, queue := range queues {
			queue <- c
		}
	}
	for _, queue := range queues {
		close(queue)
	}
	wg.Wait()

	if failed := failure.Load(); failed != nil {
		return total, *failed
	}
	if errors.Is(err, io.EOF) {
		return total, nil
	}
	return total, err
}

// Fill reads into buf until it is full, and returns what it read. It differs from io.ReadFull in keeping a clean end apart from a cut one.
func Fill(r io.Reader, buf []byte) (_ []byte, err error) {
	var n, more int
	for n < len(buf) && err == nil {
		more, err = r.Read(buf[n:])
		n += more
	}
	return buf[:n], err
}
