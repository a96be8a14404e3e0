package picture

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"unicode"
)

// A Dot is a place in a projection, and its colour.
type Dot struct {
	X      float32 `json:"x"`
	Y      float32 `json:"y"`
	Colour Colour  `json:"colour"`
}

func (d Dot) point() point { return point{float64(d.X), float64(d.Y)} }

// Projection draws each region as its dot, joined to the regions in near.
// It has no axes, as those of a UMAP projection mean nothing.
func Projection(h Heading, regions []Region, dots []Dot, near [][]int) []byte {
	const radius = 7
	c := newCanvas(h)
	padding := 0.07 * c.width
	points := make([]point, len(dots))
	for i, dot := range dots {
		points[i] = dot.point()
	}
	frame := c.frameFor(boxOf(points), padding)
	s, onPage := sheet{frame: frame.grown(-4), reach: 200, marks: points}, fit(boxOf(points), frame.grown(-padding))
	for i := range points {
		points[i] = onPage(points[i])
		s.taken = append(s.taken, boxAround(points[i], 2*radius, 2*radius))
	}

	c.frame(frame)
	for i, others := range near {
		for _, j := range others {
			c.line(points[i], points[j], rule, 1)
		}
	}
	for i, p := range points {
		c.printf(`<circle cx="%.1f" cy="%.1f" r="%d" fill="%s" stroke="#fff"><title>%s</title></circle>`,
			p.x, p.y, radius, dots[i].Colour, escape(regions[i].Code))
	}
	for i, p := range points {
		label := regions[i].Name
		if c.Narrow {
			label = regions[i].Code
		}
		s.beside(c, p, radius, label)
	}
	return c.finish(frame.max.y)
}

// frameFor returns a frame as wide as the picture, with about the shape of what it is to hold.
func (c *canvas) frameFor(content box, padding float64) box {
	inner := c.width - 2*c.margin
	shape := min(1, max(0.4, content.height()/max(content.width(), 1e-6)))
	return box{point{c.margin, c.top}, point{c.width - c.margin, c.top + (inner-2*padding)*shape + 2*padding}}
}

func (c *canvas) frame(b box) {
	c.printf(`<rect x="%g" y="%.1f" width="%g" height="%.1f" fill="none" stroke="%s"/>`, b.min.x, b.min.y, b.width(), b.height(), rule)
}

// Cloud draws a dot for each word, and names the words that there is room for,
// the first ones first. A few far islands may be left outside the frame.
func Cloud(h Heading, words []string, dots []Dot) []byte {
	const padding, maxLabels = 28, 120
	xs, ys := make([]float64, len(dots)), make([]float64, len(dots))
	for i, dot := range dots {
		xs[i], ys[i] = float64(dot.X), float64(dot.Y)
	}
	var extent box
	extent.min.x, extent.max.x = bulk(xs, 0.002)
	extent.min.y, extent.max.y = bulk(ys, 0.002)
	c := newCanvas(h)
	frame := c.frameFor(extent, padding)
	onPage := fit(extent, frame.grown(-padding))

	// Dots of nearly one colour share a path, which makes the file a fifth of the size.
	paths := map[string][]byte{}
	for _, dot := range dots {
		if p := onPage(dot.point()); frame.covers(p) {
			colour := fmt.Sprintf("#%x%x%x", dot.Colour[0]>>4, dot.Colour[1]>>4, dot.Colour[2]>>4)
			paths[colour] = fmt.Appendf(paths[colour], "M%.0f %.0fh1", 10*p.x, 10*p.y)
		}
	}
	c.frame(frame)
	c.printf(`<g transform="scale(.1)" fill="none" stroke-width="%d" stroke-linecap="round" stroke-opacity=".85">`, min(70, 10+int(1800/math.Sqrt(float64(len(dots))))))
	for _, colour := range slices.Sorted(maps.Keys(paths)) {
		c.printf(`<path stroke="%s" d="%s"/>`, colour, paths[colour])
	}
	c.printf(`</g>`)

	s := sheet{frame: frame}
	for i, word := range words {
		p := onPage(dots[i].point())
		label := labelBox(point{p.x, p.y - 9}, word)
		if len(s.taken) < maxLabels && legible(word) && s.free(label) {
			s.taken = append(s.taken, label.grown(12))
			c.printf(`<circle cx="%.1f" cy="%.1f" r="1.1"/>`, p.x, p.y)
			c.outlined(label.centre(), word, `font-size="11"`, centred)
		}
	}
	return c.finish(frame.max.y)
}

// legible leaves out emojis and signs, which a paper's fonts may lack.
func legible(word string) bool {
	return len(word) > 2 && !slices.ContainsFunc([]rune(word), func(r rune) bool { return !unicode.IsLetter(r) })
}
