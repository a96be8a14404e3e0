package fasttext

import (
	"context"
	"fmt"
	"io"
	"math"
	"runtime"
	"strconv"

	"golang.org/x/sync/errgroup"
)

const (
	// batchValues is about how many numbers one core formats at a time.
	batchValues = 1 << 16
	// heldBytes holds all or most of a narrow model's n-grams, whose rows
	// cost far more to read one by one than to add.
	heldBytes = 96 << 20
)

// WriteVec writes the words' .vec, byte for byte as the fastText program does, on every core.
func (m *Model) WriteVec(ctx context.Context, w io.Writer) error {
	return m.WriteVecOn(ctx, w, runtime.GOMAXPROCS(0))
}

// WriteVecOn is WriteVec on so many cores.
func (m *Model) WriteVecOn(ctx context.Context, w io.Writer, workers int) error {
	var held []byte
	if size := m.input.Size(); m.ids == nil && size <= 4*heldBytes {
		held = make([]byte, min(size, heldBytes))
		if _, err := m.input.ReadAt(held, size-int64(len(held))); err != nil {
			return cutIn("input matrix", err)
		}
	}
	if _, err := fmt.Fprintf(w, "%d %d\n", m.Len(), m.Dim); err != nil {
		return err
	}

	// The workers take batches in rotation, and pass the turn to write around a ring.
	group, ctx := errgroup.WithContext(ctx)
	step := batchValues / int(m.Dim)
	turns := make([]chan struct{}, workers)
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	for i := range workers {
		group.Go(func() (err error) {
			var lines []byte
			s := m.newSummer(held)
			for first := i * step; first < m.Len() && ctx.Err() == nil; first += workers * step {
				if lines, err = s.appendLines(lines[:0], first, min(first+step, m.Len())); err != nil {
					return err
				}
				select {
				case <-ctx.Done():
				case <-turns[i]:
					if _, err := w.Write(lines); err != nil {
						return err
					}
					turns[(i+1)%workers] <- struct{}{}
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (s *summer) appendLines(lines []byte, first, end int) ([]byte, error) {
	for place := first; place < end; place++ {
		vector, err := s.vector(place)
		if err != nil {
			return nil, err
		}
		lines = appendRow(lines, s.Word(place), vector)
	}
	return lines, nil
}

// appendRow appends a line of a .vec as the fastText program writes it.
func appendRow(line, word []byte, vector []float32) []byte {
	line = append(append(line, word...), ' ')
	for _, x := range vector {
		line = append(appendNumber(line, x), ' ')
	}
	return append(line, '\n')
}

// appendNumber is C's %.5g. The usual sizes skip strconv, which is several times slower.
func appendNumber(text []byte, x float32) []byte {
	size := math.Abs(float64(x))
	if !(1e-4 <= size && size < 9) {
		return strconv.AppendFloat(text, float64(x), 'g', 5, 32)
	}
	// These products of a float32 are exact in a float64, so rounding them is too.
	scaled, unit := size*1e4, uint32(1e4)
	for ; scaled < 1e4; unit /= 10 {
		scaled *= 10
	}
	n := uint32(math.RoundToEven(scaled)) * unit // in hundred-millionths
	digits := [11]byte{'-', '0' + byte(n/1e8), '.'}
	for i := len(digits) - 1; i > 2; i, n = i-1, n/10 {
		digits[i] = '0' + byte(n%10)
	}
	end := len(digits)
	for digits[end-1] == '0' {
		end--
	}
	if digits[end-1] == '.' {
		end--
	}
	return append(text, digits[1-math.Float32bits(x)>>31:end]...)
}
