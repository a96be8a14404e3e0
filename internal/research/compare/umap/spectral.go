package umap

import "math"

const (
	smoothings = 100
	startWidth = 10
)

// spectral gives the layout its overall shape before the descent, which only
// sees neighbours. It approaches the leading eigenvectors of a lazy random walk
// by averaging random coordinates over the edges, keeping the axes orthogonal.
func spectral(g graph, dims int) []Point {
	var random source
	degrees, axes := make([]float32, len(g)), make([][]float32, 4)
	for axis := range axes {
		axes[axis] = make([]float32, len(g))
	}
	for i, edges := range g {
		for _, e := range edges {
			degrees[i] += e.weight
		}
		axes[0][i] = 1 // the first eigenvector, which says nothing
		for _, axis := range axes[1 : dims+1] {
			axis[i] = random.signed()
		}
	}
	points := make([]Point, len(g))
	gather := func() {
		orthonormalise(axes[:dims+1], degrees)
		for i := range points {
			points[i] = Point{axes[1][i], axes[2][i], axes[3][i]}
		}
	}
	for range smoothings {
		gather()
		for i, edges := range g {
			var sum Point
			for _, e := range edges {
				sum = sum.plus(points[e.to].times(e.weight))
			}
			p := points[i].times(0.25).plus(sum.times(0.75 / degrees[i]))
			axes[1][i], axes[2][i], axes[3][i] = p.X, p.Y, p.Z
		}
	}
	gather()

	// Each axis now has variance 1. A small island may lie very far out, and
	// its points all in one place, from which no force would part them.
	place := func(x float32) float32 { return startWidth/2*float32(math.Tanh(float64(x)/2)) + random.signed()/100 }
	for i, p := range points {
		points[i] = Point{X: place(p.X), Y: place(p.Y)}
		if dims == 3 {
			points[i].Z = place(p.Z)
		}
	}
	return points
}

// orthonormalise is Gram and Schmidt's process, with points weighted by degree.
func orthonormalise(axes [][]float32, degrees []float32) {
	mean := func(a, b []float32) float64 {
		var sum, total float64
		for i, degree := range degrees {
			sum, total = sum+float64(degree*a[i]*b[i]), total+float64(degree)
		}
		return sum / total
	}
	for n, axis := range axes {
		for _, earlier := range axes[:n] {
			share := float32(mean(axis, earlier))
			for i := range axis {
				axis[i] -= share * earlier[i]
			}
		}
		// With no more points than axes, nothing is left of the last ones.
		var scale float32
		if variance := mean(axis, axis); variance > 1e-10 {
			scale = float32(1 / math.Sqrt(variance))
		}
		for i := range axis {
			axis[i] *= scale
		}
	}
}
