package picture

import (
	"math"
	"slices"
)

// ColoursByDistance gives each region a colour, such that two differ to the eye
// by about the square root of their cosine distance, which is the straight line
// between their vectors. A colour has three dimensions, so the match is only the
// best that those allow.
func ColoursByDistance(distance [][]float64) []Colour {
	const reach = 0.17 // in Oklab, from the middle colour; most screens can show no more
	places := scaled(distance)

	// The middle is halfway between the two that are farthest apart.
	var middle place
	var span float64
	for _, p := range places {
		for _, q := range places {
			if d := p.distance(q); d > span {
				span = d
				middle = place{(p[0] + q[0]) / 2, (p[1] + q[1]) / 2, (p[2] + q[2]) / 2}
			}
		}
	}
	radius := math.SmallestNonzeroFloat64
	for _, p := range places {
		radius = max(radius, p.distance(middle))
	}
	colours := make([]Colour, len(places))
	for i, p := range places {
		along := func(axis int) float64 { return reach * (p[axis] - middle[axis]) / radius }
		colours[i] = oklab(0.68+along(0), 0.02+along(1), 0.01+along(2))
	}
	return colours
}

type place [3]float64

func (p place) distance(q place) float64 {
	return math.Hypot(math.Hypot(p[0]-q[0], p[1]-q[1]), p[2]-q[2])
}

// scaled is multidimensional scaling by stress majorization (SMACOF).
func scaled(distance [][]float64) []place {
	const rounds = 200
	n := len(distance)

	// Each axis starts as the distance from a region that is far from those of the earlier axes.
	places := make([]place, n)
	remoteness := slices.Clone(distance[0])
	for axis := range len(place{}) {
		pivot := slices.Index(remoteness, slices.Max(remoteness))
		for i := range places {
			places[i][axis] = math.Sqrt(distance[pivot][i])
			remoteness[i] = min(remoteness[i], distance[pivot][i])
		}
	}

	for range rounds {
		next := make([]place, n)
		for i, p := range places {
			for j, q := range places {
				apart := p.distance(q)
				if apart == 0 {
					continue
				}
				pull := math.Sqrt(distance[i][j]) / apart / float64(n)
				for axis := range p {
					next[i][axis] += pull * (p[axis] - q[axis])
				}
			}
		}
		places = next
	}
	return places
}
