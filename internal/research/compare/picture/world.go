package picture

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"sync"
)

// The outlines are Natural Earth's, which are in the public domain, as TopoJSON
// from the npm package world-atlas 2.0.2, whose licence lies beside them.
//
//go:embed world/countries-110m.json
var topoJSON []byte

// A ring is a closed line. A country's rings are its coasts, borders and holes.
type ring []point

type country struct {
	id    string
	rings []ring // the largest first
}

// world returns the countries in the Equal Earth projection.
var world = sync.OnceValue(func() (countries []country) {
	var topology struct {
		Transform struct{ Scale, Translate [2]float64 }
		Arcs      [][][2]float64
		Objects   struct {
			Countries struct {
				Geometries []struct {
					ID, Type string
					Arcs     json.RawMessage
				}
			}
		}
	}
	mustDecode(topoJSON, &topology)
	scale, origin := topology.Transform.Scale, topology.Transform.Translate
	arcs := make([]ring, len(topology.Arcs))
	for i, steps := range topology.Arcs {
		var x, y float64
		for _, step := range steps {
			x, y = x+step[0], y+step[1]
			arcs[i] = append(arcs[i], point{x*scale[0] + origin[0], y*scale[1] + origin[1]})
		}
	}
	for _, geometry := range topology.Objects.Countries.Geometries {
		const antarctica = "010"
		if geometry.ID == antarctica {
			continue
		}
		polygons := make([][][]int, 1)
		if geometry.Type == "Polygon" {
			mustDecode(geometry.Arcs, &polygons[0])
		} else {
			mustDecode(geometry.Arcs, &polygons)
		}
		c := country{id: geometry.ID}
		for _, indexes := range slices.Concat(polygons...) {
			c.rings = append(c.rings, project(join(arcs, indexes)))
		}
		slices.SortStableFunc(c.rings, func(a, b ring) int { return cmp.Compare(b.area(), a.area()) })
		countries = append(countries, c)
	}
	return countries
})

func mustDecode(data []byte, v any) {
	if err := json.Unmarshal(data, v); err != nil {
		panic(err)
	}
}

// join strings arcs together. A negative index i stands for arc -i-1, backwards.
func join(arcs []ring, indexes []int) (r ring) {
	for _, i := range indexes {
		arc := slices.Clone(arcs[max(i, -i-1)])
		if i < 0 {
			slices.Reverse(arc)
		}
		r = append(r, arc[1:]...)
	}
	return r
}

// project turns degrees into the Equal Earth projection (Šavrič, Patterson and
// Jenny, 2018), with y downwards. A ring that crosses 180° is kept whole in the east.
func project(r ring) ring {
	const a1, a2, a3, a4 = 1.340264, -0.081106, 0.000893, 0.003796
	crosses := boxOf(r).width() > 180
	for i, p := range r {
		if crosses && p.x < 0 {
			p.x += 360
		}
		t := math.Asin(math.Sqrt(3) / 2 * math.Sin(p.y*math.Pi/180))
		t2, t6 := t*t, t*t*t*t*t*t
		r[i] = point{
			2 / math.Sqrt(3) * p.x * math.Pi / 180 * math.Cos(t) / (a1 + 3*a2*t2 + t6*(7*a3+9*a4*t2)),
			-t * (a1 + a2*t2 + t6*(a3+a4*t2)),
		}
	}
	return r
}

// edges yields the ends of each of the ring's sides.
func (r ring) edges(yield func(a, b point) bool) {
	for i, b := range r {
		if !yield(r[(i+len(r)-1)%len(r)], b) {
			return
		}
	}
}

func (r ring) area() (sum float64) {
	for a, b := range r.edges {
		sum += a.x*b.y - b.x*a.y
	}
	return math.Abs(sum / 2)
}

func (r ring) holds(p point) (inside bool) {
	for a, b := range r.edges {
		if (a.y > p.y) != (b.y > p.y) && p.x < a.x+(b.x-a.x)*(p.y-a.y)/(b.y-a.y) {
			inside = !inside
		}
	}
	return inside
}

// heart returns a point well inside the ring, where its centre might not be.
func (r ring) heart() point {
	const steps = 16
	b := boxOf(r)
	best, room := b.centre(), 0.0
	for i := range steps * steps {
		p := point{b.min.x + b.width()*(float64(i%steps)+0.5)/steps, b.min.y + b.height()*(float64(i/steps)+0.5)/steps}
		if !r.holds(p) {
			continue
		}
		least := math.Inf(1)
		for _, corner := range r {
			least = min(least, (corner.x-p.x)*(corner.x-p.x)+(corner.y-p.y)*(corner.y-p.y))
		}
		if least > room {
			best, room = p, least
		}
	}
	return best
}
