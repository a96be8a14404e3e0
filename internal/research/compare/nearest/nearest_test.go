package nearest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var kernels = map[string]kernel{"portable": portable, "fastest": fastest()}

func random(n, dim int) (rows [][]float32) {
	rng := rand.New(rand.NewPCG(uint64(n), uint64(dim)))
	for range n {
		row := make([]float32, dim)
		for d := range row {
			row[d] = float32(rng.NormFloat64())
		}
		rows = append(rows, row)
	}
	return rows
}

func vectorsOf(rows [][]float32) *Vectors {
	v := NewVectors(len(rows[0]), len(rows))
	for _, row := range rows {
		v.Add(row)
	}
	return v
}

func TestAllAgreesWithTryingEveryPair(t *testing.T) {
	shapes := []struct{ n, dim, k int }{{2, 1, 1}, {34, 8, 33}, {blockSize, 3, 5}, {blockSize + 1, 300, 33}, {700, 17, 33}}
	for name, kernel := range kernels {
		for _, shape := range shapes {
			t.Run(fmt.Sprint(name, shape), func(t *testing.T) {
				rows := random(shape.n, shape.dim)
				clear(rows[shape.n/2])
				graph, err := all(t.Context(), vectorsOf(rows), shape.k, kernel)
				if err != nil {
					t.Fatal(err)
				}
				for i, row := range rows {
					var want []float32
					for _, other := range slices.Concat(rows[:i], rows[i+1:]) {
						want = append(want, Distance(row, other))
					}
					slices.Sort(want)
					seen := map[int32]bool{int32(i): true}
					for rank, got := range graph.Of(i) {
						actual := Distance(row, rows[got.Index])
						if seen[got.Index] || math.Abs(float64(actual-want[rank])) > 1e-6 || math.Abs(float64(actual-got.Distance)) > 1e-6 {
							t.Fatalf("neighbour %d of %d is %v, in truth at %v; want a new one at %v", rank, i, got, actual, want[rank])
						}
						seen[got.Index] = true
					}
				}
			})
		}
	}
}

func TestTiesGoToTheLowerIndex(t *testing.T) {
	for name, kernel := range kernels {
		graph, _ := all(t.Context(), vectorsOf(slices.Repeat([][]float32{{0, 2}}, 3*blockSize)), 2, kernel)
		for i := 2; i < graph.Len(); i++ {
			if want := []Neighbour{{0, 0}, {1, 0}}; !slices.Equal(graph.Of(i), want) {
				t.Fatalf("%s: neighbours of %d are %v, want %v", name, i, graph.Of(i), want)
			}
		}
	}
}

func TestAllStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := All(ctx, vectorsOf(random(50, 4)), 3); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func BenchmarkAll(b *testing.B) {
	for _, dim := range []int{8, 300} {
		v := vectorsOf(random(20_000, dim))
		b.Run(fmt.Sprint(dim), func(b *testing.B) {
			for b.Loop() {
				_, _ = All(b.Context(), v, 33)
			}
		})
	}
}
