package picture

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
)

// OnMap reports whether the world has an outline for any of the regions.
func OnMap(regions []Region) bool {
	return slices.ContainsFunc(world(), func(c country) bool { return regionOf(c, regions) >= 0 })
}

func regionOf(c country, regions []Region) int {
	return slices.IndexFunc(regions, func(r Region) bool { return r.Outline == c.id && c.id != "" })
}

// Map draws the part of the world that holds the regions, each in its colour.
// They must be OnMap.
func Map(h Heading, regions []Region, colours []Colour) []byte {
	c := newCanvas(h)
	extent := extentOf(regions)
	frame := c.frameFor(extent, 0)
	c.world(frame, extent, regions, colours)
	return c.finish(frame.max.y)
}

// Rates draws a rate for each region, the highest first and darkest.
func Rates(h Heading, regions []Region, rates []float64) []byte {
	highest := max(slices.Max(rates), math.SmallestNonzeroFloat64)
	colours := make([]Colour, len(rates))
	for i, rate := range rates {
		colours[i] = blues(0.04 + 0.96*rate/highest)
	}
	return bars(h, regions, rates, colours, func(a, b float64) int { return cmp.Compare(b, a) })
}

// Distances draws each region's distance from one of them, the nearest first and darkest.
func Distances(h Heading, regions []Region, distances []float64, from int) []byte {
	scale := scaleOf(distances)
	colours := make([]Colour, len(distances))
	for i, distance := range distances {
		colours[i] = scale.colour(distance)
	}
	colours[from] = Colour{0xd9, 0x7a, 0x4e} // an orange, which the scale lacks
	return bars(h, regions, distances, colours, cmp.Compare)
}

// bars draws a bar for each region and, if they are OnMap, a map in the same
// colours: beside the bars, or on a phone above them.
func bars(h Heading, regions []Region, values []float64, colours []Colour, compare func(a, b float64) int) []byte {
	const row, figure = 20, 50
	c := newCanvas(h)
	left, top, height := c.margin, c.top, float64(row*len(regions))
	label := func(r Region) string { return r.Name }
	if OnMap(regions) {
		extent := extentOf(regions)
		frame := c.frameFor(extent, 0)
		if c.Narrow {
			top = frame.max.y + 12
		} else {
			left, height = 600, max(height, 520)
			frame.max = point{left - 16, top + height}
			label = func(r Region) string { return r.Code }
		}
		c.world(frame, extent, regions, colours)
	}

	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return compare(values[i], values[j]) })
	highest := max(slices.Max(values), math.SmallestNonzeroFloat64)
	left += min(widest(regions, label), (c.width-left)/2) + 6
	for rank, i := range order {
		y := top + (float64(rank)+0.5)*row
		length := (c.width - c.margin - figure - left) * values[i] / highest
		c.text(point{left - 6, y}, label(regions[i]), toLeft, bold, `font-size="11"`)
		c.printf(`<rect x="%.1f" y="%.1f" width="%.1f" height="13" fill="%s" stroke="%s" stroke-width=".4"><title>%s</title></rect>`,
			left, y-6.5, length, colours[i], faint, escape(regions[i].Name))
		c.text(point{left + length + 5, y}, c.number(Figure(values[i])), subdued, `font-size="11"`)
	}
	return c.finish(top + height)
}

// Figure writes a rate with about three digits that matter.
func Figure(rate float64) string {
	if rate >= 99.95 {
		return humanize.Comma(int64(math.Round(rate)))
	}
	return strconv.FormatFloat(rate, 'g', 3, 64)
}

// extentOf returns the box around the regions' main lands.
func extentOf(regions []Region) box {
	var corners []point
	for _, c := range world() {
		if regionOf(c, regions) >= 0 {
			corners = append(corners, boxOf(c.rings[0]).corners()...)
		}
	}
	extent := boxOf(corners)
	return extent.grown(0.1)
}

// A land is a region's largest ring, on the page.
type land struct {
	ring   ring
	box    box
	region int
}

func (l land) under(label box) bool {
	return l.box.overlaps(label) && (l.ring.holds(label.centre()) || slices.ContainsFunc(l.ring, label.covers))
}

func (l land) crossed(from, to point) bool {
	return slices.ContainsFunc([]float64{0.2, 0.4, 0.6, 0.8}, func(share float64) bool {
		p := from.towards(to, share)
		return l.box.covers(p) && l.ring.holds(p)
	})
}

func (c *canvas) world(frame, extent box, regions []Region, colours []Colour) {
	onPage := fit(extent, frame)
	c.printf(`<clipPath id="frame">`)
	c.frame(frame)
	c.printf(`</clipPath><g clip-path="url(#frame)" stroke-linejoin="round" fill-rule="evenodd">`)
	var lands []land
	var coloured []byte // drawn last, so that no neighbour covers a border
	for _, country := range world() {
		region := regionOf(country, regions)
		var path []byte
		for n, r := range country.rings {
			r = slices.Clone(r)
			for i := range r {
				r[i] = onPage(r[i])
			}
			if region >= 0 && n == 0 {
				lands = append(lands, land{r, boxOf(r), region})
			}
			if boxOf(r).overlaps(frame) {
				path = r.appendPath(path)
			}
		}
		if region >= 0 {
			coloured = fmt.Appendf(coloured, "<path fill=\"%s\" d=\"%s\"><title>%s</title></path>\n", colours[region], path, escape(regions[region].Name))
		} else if path != nil {
			c.printf(`<path fill="#e9ebee" stroke="#fff" stroke-width=".5" d="%s"/>`, path)
		}
	}
	c.printf("<g stroke=\"%s\" stroke-width=\".4\">\n%s</g></g>", faint, coloured)
	c.frame(frame)
	c.name(lands, frame, regions, colours)
}

func (r ring) appendPath(path []byte) []byte {
	separator := byte('M')
	for _, p := range r {
		path = strconv.AppendFloat(append(path, separator), math.Round(10*p.x)/10, 'f', -1, 64)
		path = strconv.AppendFloat(append(path, ' '), math.Round(10*p.y)/10, 'f', -1, 64)
		separator = ' '
	}
	return append(path, 'Z')
}

// name writes each region's code on its land if there is room, and otherwise nearby, off all the lands.
func (c *canvas) name(lands []land, frame box, regions []Region, colours []Colour) {
	const size = `font-size="10.5"`
	s := sheet{frame: frame, reach: 45}
	slices.SortStableFunc(lands, func(a, b land) int { return cmp.Compare(a.ring.area(), b.ring.area()) })
	for _, l := range lands {
		s.marks = append(s.marks, l.ring.heart())
	}
	for i, l := range lands {
		code, heart := regions[l.region].Code, s.marks[i]
		outside := func(p point) bool { return !l.ring.holds(p) }
		switch {
		case slices.ContainsFunc(labelBox(heart, code).grown(-3).corners(), outside):
			s.avoid = func(label box) bool {
				return slices.ContainsFunc(lands, func(other land) bool {
					return other.under(label) || other.region != l.region && other.crossed(heart, label.closest(heart))
				})
			}
			s.beside(c, heart, 0, code, size, bold)
		case colours[l.region].dark():
			c.text(heart, code, size, bold, centred, `fill="#fff"`)
		default:
			c.text(heart, code, size, bold, centred)
		}
	}
}
