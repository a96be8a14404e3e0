package pack

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// fastLink is about as many bytes a second as a core can pack. A link that carries more gains nothing.
	fastLink = 300e6

	// Probes double. A link is believed slow after two in a row that last, since one
	// may have met a busy moment. It is believed fast only after a large one, since
	// a limited link lets a short burst through at any speed.
	firstProbe = 256 << 10
	largeProbe = 8 << 20
	longProbe  = 20 * time.Millisecond
	// MaxProbe is the largest. A transfer of no more is packed with no probe, which would cost more than packing it.
	MaxProbe = 16 << 20

	// Packing is given up after slowWindows in a row, and tried again after restWindows.
	window      = time.Second
	slowWindows = 3
	restWindows = 10
)

// A Gauge decides whether to pack what crosses one link, by the speeds that it
// measures there. The zero Gauge says yes. It is safe for concurrent use.
type Gauge struct {
	probed sync.Once
	total  atomic.Int64

	mu        sync.Mutex
	plainRate float64 // bytes a second that the link carries unpacked
	stopped   bool
	start     time.Time // of this window
	moved     int64     // plain bytes in this window
	slow      int       // windows in a row in which packing lost
	rest      int       // windows left before packing is tried again
}

// Probe measures the link once, as soon as the bytes that have crossed and those
// that are coming are worth it. move sends about n plain bytes across, and says how many.
func (g *Gauge) Probe(coming int64, move func(n int64) (int64, error)) {
	if g.total.Load()+coming <= MaxProbe {
		return
	}
	g.probed.Do(func() {
		rate := measure(move)
		g.mu.Lock()
		defer g.mu.Unlock()
		g.plainRate = rate
	})
}

// measure returns the bytes a second of the last probe, or 0 if one fails.
func measure(move func(n int64) (int64, error)) (rate float64) {
	long := 0
	for n := int64(firstProbe); n <= MaxProbe && long < 2; n *= 2 {
		start := time.Now()
		moved, err := move(n)
		if err != nil {
			return 0 // the transfer will meet the same trouble, and report it
		}
		took := max(time.Since(start), time.Microsecond)
		rate = float64(moved) / took.Seconds()
		switch {
		case rate >= fastLink && n >= largeProbe:
			return rate
		case rate < fastLink && took > longProbe:
			long++
		default:
			long = 0
		}
	}
	return rate
}

// Packs reports whether the next bytes should be packed.
func (g *Gauge) Packs() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.stopped && g.plainRate < fastLink && g.rest == 0
}

// MayPack reports whether any bytes may yet be packed.
func (g *Gauge) MayPack() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.stopped && g.plainRate < fastLink
}

// Fast reports whether the link is too fast for packing to gain anything.
func (g *Gauge) Fast() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.plainRate >= fastLink
}

// Stop ends packing for good.
func (g *Gauge) Stop() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stopped = true
}

// Moved notes that n bytes of a file have crossed, whether packed or not.
func (g *Gauge) Moved(n int64) {
	g.total.Add(n)
	g.movedAt(time.Now(), n)
}

func (g *Gauge) movedAt(now time.Time, n int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.start.IsZero() {
		g.start = now
	}
	g.moved += n
	if elapsed := now.Sub(g.start); elapsed >= window {
		g.endWindow(float64(g.moved) / elapsed.Seconds())
		g.start, g.moved = now, 0
	}
}

func (g *Gauge) endWindow(rate float64) {
	switch {
	case g.rest > 0:
		g.rest--
		if g.rest == 0 { // by now no packed bytes are on their way, so this is the link's own speed
			g.plainRate = rate
		}
	case rate >= 0.9*g.plainRate || g.plainRate >= fastLink:
		g.slow = 0
	case g.slow+1 < slowWindows:
		g.slow++
	default:
		g.slow, g.rest = 0, restWindows
	}
}
