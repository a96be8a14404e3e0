// Package nearest finds every vector's nearest neighbours by cosine, exactly.
//
// Cosines are symmetric, so each pair is multiplied once, and offered to both
// of its vectors. The products are never stored: a small kernel compares them,
// while they are still in registers, with the worst neighbour that each vector
// has so far, and nearly all of them end there.
package nearest

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Vectors holds vectors of length one, row after row.
type Vectors struct {
	Dim    int
	values []float32
}

// NewVectors makes room for n vectors.
func NewVectors(dim, n int) *Vectors {
	return &Vectors{dim, make([]float32, 0, (n+blockSize)*dim)}
}

// Add appends the direction of a vector. A zero vector stays zero, and so is
// at distance 1 from everything.
func (v *Vectors) Add(vector []float32) {
	norm := math.Sqrt(dot(vector, vector))
	if norm == 0 {
		norm = 1
	}
	for _, x := range vector {
		v.values = append(v.values, float32(float64(x)/norm))
	}
}

// Len returns the number of vectors.
func (v *Vectors) Len() int { return len(v.values) / v.Dim }

// Distance returns the cosine distance between two vectors of any length.
func Distance(a, b []float32) float32 {
	norms := math.Sqrt(dot(a, a) * dot(b, b))
	if norms == 0 {
		return 1
	}
	return distanceOf(float32(dot(a, b) / norms))
}

func dot(a, b []float32) (sum float64) {
	for i, x := range a {
		sum += float64(x) * float64(b[i])
	}
	return sum
}

func distanceOf(cosine float32) float32 { return max(0, 1-cosine) }

// A Neighbour is another point, by its index.
type Neighbour struct {
	Index    int32
	Distance float32
}

// A Graph lists K neighbours for each point, the nearest first.
type Graph struct {
	K          int
	Neighbours []Neighbour
}

// Len returns the number of points.
func (g Graph) Len() int { return len(g.Neighbours) / g.K }

// Of returns a point's neighbours.
func (g Graph) Of(i int) []Neighbour { return g.Neighbours[i*g.K : (i+1)*g.K] }

// All finds each vector's k nearest others; there must be more than k vectors.
// Ties go to the lower index, so the result does not depend on the number of cores.
func All(ctx context.Context, v *Vectors, k int) (Graph, error) {
	return all(ctx, v, k, fastest())
}

// blockSize vectors of 300 dimensions stay in a core's second-level cache.
const blockSize = 4 * tileRows * 8

type search struct {
	kernel kernel
	n, dim int
	values []float32    // padded to whole blocks
	floor  []float32    // by vector: the cosine that a new neighbour must reach
	best   Graph        // until the end, Distance holds the cosine
	locks  []sync.Mutex // by block: guards its part of floor and best
}

func all(ctx context.Context, v *Vectors, k int, kernel kernel) (Graph, error) {
	n := v.Len()
	blocks := (n + blockSize - 1) / blockSize
	s := &search{
		kernel: kernel, n: n, dim: v.Dim,
		values: append(v.values, make([]float32, (blocks*blockSize-n)*v.Dim)...),
		floor:  slices.Repeat([]float32{-2}, blocks*blockSize),
		best:   Graph{k, slices.Repeat([]Neighbour{{Distance: -2}}, n*k)},
		locks:  make([]sync.Mutex, blocks),
	}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for block := blocks - 1; block >= 0; block-- { // the longest work first
		workers.Go(func() error { return s.meetEarlier(ctx, block) })
	}
	if err := workers.Wait(); err != nil {
		return Graph{}, err
	}
	for i, neighbour := range s.best.Neighbours {
		s.best.Neighbours[i].Distance = distanceOf(neighbour.Distance)
	}
	return s.best, nil
}

// meetEarlier multiplies a block by itself and by each block before it.
func (s *search) meetEarlier(ctx context.Context, block int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	panels := pack(s.values[block*blockSize*s.dim:][:blockSize*s.dim], s.dim)
	var t tile
	for other := range block + 1 {
		s.locks[other].Lock()
		if other != block {
			s.locks[block].Lock()
		}
		for row := other * blockSize; row < (other+1)*blockSize; row += tileRows {
			s.meet(row, block*blockSize, panels, &t)
		}
		if other != block {
			s.locks[block].Unlock()
		}
		s.locks[other].Unlock()
	}
	return nil
}

// meet multiplies tileRows vectors by the packed block that starts at column.
func (s *search) meet(row, column int, panels []float32, t *tile) {
	rows, rowFloors := s.values[row*s.dim:][:tileRows*s.dim], (*[tileRows]float32)(s.floor[row:])
	for end := column + blockSize; column < end; {
		passed := s.kernel(rows, panels, rowFloors, s.floor[column:end], t)
		column += passed * tileColumns
		if column == end {
			return
		}
		for r, c := range t.hits {
			if i, j := row+r, column+c; i < j && j < s.n {
				s.offer(i, j, t.cosines[r][c])
				s.offer(j, i, t.cosines[r][c])
			}
		}
		column += tileColumns
		panels = panels[(passed+1)*tileColumns*s.dim:]
	}
}

// offer puts j in its place among i's neighbours, if it has one there.
func (s *search) offer(i, j int, cosine float32) {
	if cosine < s.floor[i] {
		return
	}
	best := s.best.Of(i)
	at := len(best)
	for ; at > 0; at-- {
		ahead := best[at-1]
		if ahead.Distance > cosine || ahead.Distance == cosine && ahead.Index < int32(j) {
			break
		}
		if at < len(best) {
			best[at] = ahead
		}
	}
	if at < len(best) {
		best[at] = Neighbour{int32(j), cosine}
		s.floor[i] = best[len(best)-1].Distance
	}
}
