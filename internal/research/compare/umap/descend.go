package umap

import (
	"context"
	"math"
	"sync"
)

const (
	// Points at distance d are taken for neighbours with belief 1/(1+a·d^2b).
	// These values fit a least distance of 0.1.
	curveA = 1.576943
	curveB = 0.895061

	strangers = 5 // points that push back for each pull of a neighbour
	maxStep   = 4

	// Forces are tabled by the leading bits of a float32, which saves a power
	// at every step and is right to within half a percent.
	forceShift = 16
)

// forces gives the pull and the push between two points, as multiples of their
// difference, by its squared length.
type forces struct {
	pull, push [1 << (32 - forceShift)]float32
}

var tabled = sync.OnceValue(func() *forces {
	f := new(forces)
	for i := uint32(1); i < math.Float32bits(math.MaxFloat32)>>forceShift; i++ {
		square := float64(math.Float32frombits(i<<forceShift | 1<<(forceShift-1)))
		power, limit := curveA*math.Pow(square, curveB), maxStep/math.Sqrt(square)
		f.pull[i] = float32(min(limit, 2*curveB*power/square/(1+power)))
		f.push[i] = float32(min(limit, 2*curveB/(0.001+square)/(1+power)))
	}
	return f
})

// descend moves neighbours together and random strangers apart, in steps that
// shrink to nothing. An edge of weight w pulls in a share w of the epochs.
func descend(ctx context.Context, g graph, points []Point, epochs int) error {
	f := tabled()
	var random source
	var due []int32
	for epoch := range epochs {
		if err := ctx.Err(); err != nil {
			return err
		}
		rate := 1 - float32(epoch)/float32(epochs)
		for i, edges := range g {
			due = dueIn(float32(epoch), edges, due)
			p := points[i]
			for _, j := range due {
				d := p.minus(points[j])
				pull := d.times(rate * f.pull[d.force()])
				p, points[j] = p.minus(pull), points[j].plus(pull)

				// The pushes are all taken from one place, so that none waits for another.
				var push Point
				for range strangers {
					if stranger := random.below(len(points)); stranger != i {
						d := p.minus(points[stranger])
						push = push.plus(d.times(f.push[d.force()]))
					}
				}
				p = p.plus(push.times(rate))
			}
			points[i] = p
		}
	}
	return nil
}

// dueIn lists the far ends of the edges that pull in an epoch. It does not
// branch, since no processor could predict which they are.
func dueIn(epoch float32, edges []edge, due []int32) []int32 {
	if cap(due) < len(edges) {
		due = make([]int32, len(edges))
	}
	due = due[:len(edges)]
	var n int32
	for _, e := range edges {
		due[n] = e.to
		n += min(1, int32((epoch+1)*e.weight)-int32(epoch*e.weight))
	}
	return due[:n]
}

func (p Point) plus(q Point) Point    { return Point{p.X + q.X, p.Y + q.Y, p.Z + q.Z} }
func (p Point) minus(q Point) Point   { return Point{p.X - q.X, p.Y - q.Y, p.Z - q.Z} }
func (p Point) times(s float32) Point { return Point{p.X * s, p.Y * s, p.Z * s} }

// force returns the place in the tables for a difference between points.
func (p Point) force() uint32 { return math.Float32bits(p.X*p.X+p.Y*p.Y+p.Z*p.Z) >> forceShift }
