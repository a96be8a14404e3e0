package fasttext

import (
	"context"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"
)

const (
	// maxGap is how many bytes between two rows are cheaper to read than a second request is to make.
	maxGap      = 128 << 10
	maxSpan     = 1 << 20
	spansAtOnce = 16
)

// A Scratch is a file that holds rows for a while.
type Scratch interface {
	io.ReaderAt
	io.WriterAt
}

// Gather is for a .bin of which each read costs a request. It copies the rows that the
// words need to scratch, and returns a model that reads them there. No byte is read twice.
//
// The rows cannot be summed as they come, since another order of adding gives other digits.
func (m *Model) Gather(ctx context.Context, scratch Scratch) (*Model, error) {
	g := &gathered{rows: m.neededRows(), width: 4 * int64(m.Dim), scratch: scratch}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(spansAtOnce)
	for first := 0; first < len(g.rows) && groupCtx.Err() == nil; {
		start, end := first, g.endOfSpan(first)
		group.Go(func() error { return g.copySpan(m.input, start, end) })
		first = end
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	local := *m
	local.input = io.NewSectionReader(g, 0, m.input.Size())
	return &local, ctx.Err()
}

// neededRows lists the rows of all the words, each once, in the order of the file.
func (m *Model) neededRows() []int64 {
	needed := make([]bool, m.inputRows())
	var rows []int64
	for place := range m.Len() {
		rows = m.appendRowsOf(rows[:0], place)
		for _, row := range rows {
			needed[row] = true
		}
	}
	rows = rows[:0]
	for row, isNeeded := range needed {
		if isNeeded {
			rows = append(rows, int64(row))
		}
	}
	return rows
}

// gathered stands for an input matrix of which scratch holds some rows, end to end.
type gathered struct {
	rows    []int64
	width   int64 // of a row, in bytes
	scratch Scratch
}

// endOfSpan returns the end of the run of rows, from first on, that one read should fetch.
func (g *gathered) endOfSpan(first int) int {
	end := first + 1
	for ; end < len(g.rows); end++ {
		gap := (g.rows[end] - g.rows[end-1] - 1) * g.width
		span := (g.rows[end] - g.rows[first] + 1) * g.width
		if gap > maxGap || span > maxSpan {
			break
		}
	}
	return end
}

func (g *gathered) copySpan(input io.ReaderAt, first, end int) error {
	start := g.rows[first]
	span := make([]byte, (g.rows[end-1]-start+1)*g.width)
	if _, err := input.ReadAt(span, start*g.width); err != nil {
		return cutIn("input matrix", err)
	}
	kept := span[:0]
	for _, row := range g.rows[first:end] {
		kept = append(kept, span[(row-start)*g.width:][:g.width]...)
	}
	_, err := g.scratch.WriteAt(kept, int64(first)*g.width)
	return err
}

// ReadAt reads one of the rows, by its offset in the whole matrix.
func (g *gathered) ReadAt(p []byte, offset int64) (int, error) {
	i, _ := slices.BinarySearch(g.rows, offset/g.width)
	return g.scratch.ReadAt(p, int64(i)*g.width)
}
