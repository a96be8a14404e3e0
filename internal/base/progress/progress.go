// Package progress draws bars on a terminal, and nothing anywhere else.
package progress

import (
	"fmt"
	"io"
	"os"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// A Display holds the bars of one piece of work. A nil Display and its nil
// Bars draw nothing, so callers need not ask whether anyone is watching.
type Display struct{ bars *mpb.Progress }

// New returns a Display if w is a terminal, and otherwise nil.
func New(w io.Writer) *Display {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return &Display{mpb.New(mpb.WithOutput(w), mpb.WithWidth(40))}
}

// Close waits until every bar is done and gone.
func (d *Display) Close() {
	if d != nil {
		d.bars.Wait()
	}
}

// A Bar counts bytes, and is safe for concurrent use.
type Bar struct {
	bar   *mpb.Bar
	total int64
}

// Bar adds a bar, on which the caller must call Done. A total of 0 is unknown.
func (d *Display) Bar(label string, total int64) *Bar { return d.add(label, total) }

// PackedBar is Bar for a transfer, and also shows how many bytes have really travelled.
func (d *Display) PackedBar(label string, total int64, transferred func() int64) *Bar {
	before := transferred()
	return d.add(label, total, decor.Any(func(decor.Statistics) string {
		return fmt.Sprintf("  % .1f on the wire", decor.SizeB1000(transferred()-before))
	}))
}

func (d *Display) add(label string, total int64, more ...decor.Decorator) *Bar {
	if d == nil {
		return nil
	}
	right := append([]decor.Decorator{
		decor.Counters(decor.SizeB1000(0), "% .1f / % .1f", decor.WCSyncSpace),
		decor.AverageSpeed(decor.SizeB1000(0), "% .0f", decor.WCSyncSpace),
	}, more...)
	bar := d.bars.AddBar(0,
		mpb.PrependDecorators(decor.Name(label, decor.WCSyncSpaceR)),
		mpb.AppendDecorators(right...))
	b := &Bar{bar: bar}
	b.Grow(total)
	return b
}

// Grow adds n bytes to the total. Calls of it must not overlap.
func (b *Bar) Grow(n int64) {
	if b != nil {
		b.total += n
		b.bar.SetTotal(b.total, false)
	}
}

// Set moves the bar to n bytes.
func (b *Bar) Set(n int64) {
	if b != nil {
		b.bar.SetCurrent(n)
	}
}

// Add moves the bar on by n bytes.
func (b *Bar) Add(n int64) {
	if b != nil {
		b.bar.IncrInt64(n)
	}
}

// Write moves the bar on by len(p).
func (b *Bar) Write(p []byte) (int, error) {
	b.Add(int64(len(p)))
	return len(p), nil
}

// Done removes the bar.
func (b *Bar) Done() {
	if b != nil {
		b.bar.Abort(true)
	}
}
