package picture

import (
	"math"
	"slices"
)

type point struct{ x, y float64 }

func (p point) distance(q point) float64 { return math.Hypot(q.x-p.x, q.y-p.y) }

// towards goes a share of the way to q.
func (p point) towards(q point, share float64) point {
	return point{p.x + (q.x-p.x)*share, p.y + (q.y-p.y)*share}
}

type box struct{ min, max point }

func boxAround(p point, w, h float64) box {
	return box{point{p.x - w/2, p.y - h/2}, point{p.x + w/2, p.y + h/2}}
}

func boxOf(points []point) box {
	b := box{points[0], points[0]}
	for _, p := range points {
		b = box{point{min(b.min.x, p.x), min(b.min.y, p.y)}, point{max(b.max.x, p.x), max(b.max.y, p.y)}}
	}
	return b
}

func (b box) width() float64  { return b.max.x - b.min.x }
func (b box) height() float64 { return b.max.y - b.min.y }
func (b box) centre() point   { return point{(b.min.x + b.max.x) / 2, (b.min.y + b.max.y) / 2} }

func (b box) grown(by float64) box { return boxAround(b.centre(), b.width()+2*by, b.height()+2*by) }

func (b box) corners() []point {
	return []point{b.min, {b.min.x, b.max.y}, b.max, {b.max.x, b.min.y}}
}

func (b box) overlaps(other box) bool {
	return b.min.x < other.max.x && other.min.x < b.max.x && b.min.y < other.max.y && other.min.y < b.max.y
}

func (b box) covers(p point) bool  { return b.closest(p) == p }
func (b box) holds(other box) bool { return b.covers(other.min) && b.covers(other.max) }

// closest returns the box's point that is closest to p.
func (b box) closest(p point) point {
	return point{min(b.max.x, max(b.min.x, p.x)), min(b.max.y, max(b.min.y, p.y))}
}

// fit returns the function that centres one box in another, as large as it goes.
func fit(from, to box) func(point) point {
	scale := min(to.width()/max(from.width(), 1e-6), to.height()/max(from.height(), 1e-6))
	a, b := from.centre(), to.centre()
	return func(p point) point { return point{b.x + (p.x-a.x)*scale, b.y + (p.y-a.y)*scale} }
}

// A sheet keeps labels inside a frame and off one another.
type sheet struct {
	frame box
	reach float64 // how far a label may stand from its mark
	marks []point
	taken []box
	avoid func(box) bool // if set, says where else no label should go
}

func (s *sheet) free(b box) bool {
	return s.frame.holds(b) && !slices.ContainsFunc(s.taken, b.overlaps)
}

func labelBox(centre point, text string) box { return boxAround(centre, widthOf(text)+2, textSize+1) }

// beside writes a label in the closest free place around a mark of some radius,
// with a line to the mark if that is not right beside it. With no place, it goes on the mark.
func (s *sheet) beside(c *canvas, mark point, radius float64, text string, attributes ...string) {
	label, gap := s.place(mark, radius, text)
	s.taken = append(s.taken, label)
	if gap > 6 {
		to := label.closest(mark)
		length := mark.distance(to)
		c.line(mark.towards(to, radius/length), to, faint, 0.6)
		for d := radius; d < length; d += 4 {
			s.taken = append(s.taken, boxAround(mark.towards(to, d/length), 1, 1))
		}
	}
	// A label's width is a guess, so it is anchored on the side of its mark.
	switch y := label.centre().y; {
	case label.min.x > mark.x:
		c.outlined(point{label.min.x + 1, y}, text, attributes...)
	case label.max.x < mark.x:
		c.outlined(point{label.max.x - 1, y}, text, append(attributes, toLeft)...)
	default:
		c.outlined(label.centre(), text, append(attributes, centred)...)
	}
}

// mistakable reports whether a label with no long line would seem to be another mark's.
func (s *sheet) mistakable(label box, mark point) bool {
	own := mark.distance(label.closest(mark))
	return slices.ContainsFunc(s.marks, func(p point) bool { return p != mark && p.distance(label.closest(p)) < own+1 })
}

func (s *sheet) place(mark point, radius float64, text string) (label box, gap float64) {
	size := labelBox(mark, text)
	for gap = 2; gap < s.reach; gap += 5 {
		// In sixteenths of a turn: the sides first, then the corners, then the rest.
		for _, turn := range []float64{0, 8, 12, 4, 14, 2, 10, 6, 1, 15, 7, 9, 3, 13, 5, 11} {
			sin, cos := math.Sincos(turn * math.Pi / 8)
			edge := max(math.Abs(sin), math.Abs(cos))
			label = labelBox(point{
				mark.x + cos*(radius+gap+size.width()/2/edge),
				mark.y + sin*(radius+gap+size.height()/2/edge),
			}, text)
			if s.free(label) && (gap > 15 || !s.mistakable(label, mark)) && (s.avoid == nil || !s.avoid(label)) {
				return label, gap
			}
		}
	}
	return size, 0
}
