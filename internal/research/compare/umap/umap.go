// Package umap lays out a graph of nearest neighbours in two or three
// dimensions, by the method of McInnes, Healy and Melville (arXiv:1802.03426)
// with the default settings of umap-learn.
//
// A layout runs on one core from a fixed seed, so a graph always gives the same one.
package umap

import (
	"context"
	"math"
	"slices"

	"github.com/ingeotec/acervo/internal/research/compare/nearest"
)

// A Point is a place in the layout. In two dimensions, Z is zero.
type Point struct{ X, Y, Z float32 }

// Project returns a point for each of the graph's, in 2 or 3 dimensions.
// The points spread most along X, and least along Z.
func Project(ctx context.Context, neighbours nearest.Graph, dims int) ([]Point, error) {
	epochs := 500
	if neighbours.Len() > 10_000 {
		epochs = 200
	}
	g := connect(neighbours)
	points := spectral(g, dims)
	if err := descend(ctx, g, points, epochs); err != nil {
		return nil, err
	}
	align(points)
	return points, nil
}

// align turns the points onto their principal axes, by Jacobi's rotations.
func align(points []Point) {
	planes := []func(*Point) (a, b *float32){
		func(p *Point) (a, b *float32) { return &p.X, &p.Y },
		func(p *Point) (a, b *float32) { return &p.X, &p.Z },
		func(p *Point) (a, b *float32) { return &p.Y, &p.Z },
	}
	var mean Point
	for _, p := range points {
		mean = mean.plus(p.times(1 / float32(len(points))))
	}
	for i, p := range points {
		points[i] = p.minus(mean)
	}
	for _, plane := range slices.Repeat(planes, 4) {
		var difference, product float64
		for i := range points {
			a, b := plane(&points[i])
			difference, product = difference+float64(*a**a-*b**b), product+float64(*a**b)
		}
		sin, cos := math.Sincos(math.Atan2(2*product, difference) / 2)
		for i := range points {
			a, b := plane(&points[i])
			*a, *b = *a*float32(cos)+*b*float32(sin), *b*float32(cos)-*a*float32(sin)
		}
	}
}

// An edge's weight is the belief, from 0 to 1, that two points are neighbours.
type edge struct {
	to     int32
	weight float32
}

// A graph lists each point's edges. Every edge stands at both of its ends.
type graph [][]edge

// connect believes in an edge if either end does.
func connect(neighbours nearest.Graph) graph {
	n, k := neighbours.Len(), neighbours.K
	beliefs, degrees := make([]float32, n*k), make([]int, n)
	for i := range n {
		believe(neighbours.Of(i), beliefs[i*k:][:k])
		for _, other := range neighbours.Of(i) {
			degrees[other.Index]++
		}
	}
	g := make(graph, n)
	for i := range g {
		g[i] = make([]edge, 0, k+degrees[i])
	}
	for i := range n {
		for rank, other := range neighbours.Of(i) {
			j, weight := int(other.Index), beliefs[i*k+rank]
			if back := rankOf(i, neighbours.Of(j)); back >= 0 {
				weight += beliefs[j*k+back] * (1 - weight)
			} else {
				g[j] = append(g[j], edge{int32(i), weight})
			}
			g[i] = append(g[i], edge{other.Index, weight})
		}
	}
	return g
}

func rankOf(i int, neighbours []nearest.Neighbour) int {
	for rank, other := range neighbours {
		if int(other.Index) == i {
			return rank
		}
	}
	return -1
}

// believe gives the nearest neighbour 1, and lets the others fall off at the
// rate that makes the sum log2 of their number, the point itself included.
func believe(neighbours []nearest.Neighbour, beliefs []float32) {
	var closest float32
	for _, other := range neighbours {
		if closest = other.Distance; closest > 0 {
			break
		}
	}
	target := math.Log2(float64(len(neighbours) + 1))
	// The sum is convex in the rate, so Newton's steps from zero never overshoot.
	rate := 0.0
	for range 32 {
		var sum, slope float64
		for rank, other := range neighbours {
			beyond := float64(max(0, other.Distance-closest))
			belief := math.Exp(-beyond * rate)
			beliefs[rank], sum, slope = float32(belief), sum+belief, slope+beyond*belief
		}
		if sum-target < 1e-4 || slope < 1e-12 {
			return
		}
		rate += (sum - target) / slope
	}
}

// A source is a generator of random numbers (SplitMix64) that is small enough
// to be inlined in the layout's inner loop.
type source uint64

func (s *source) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (s *source) below(n int) int { return int(s.next() >> 32 * uint64(n) >> 32) }

// signed returns a number from -1 to 1.
func (s *source) signed() float32 { return float32(int32(s.next())) / (1 << 31) }
