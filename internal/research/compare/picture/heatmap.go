package picture

import (
	"fmt"
	"math"
	"slices"
)

// HeatMap draws the distances between regions, with similar regions side by
// side. The scale is logarithmic, or one far region would leave the rest alike.
func HeatMap(h Heading, regions []Region, distance [][]float64) []byte {
	c := newCanvas(h)
	codes := widest(regions, func(r Region) string { return r.Code })
	left := c.margin + codes + 6
	if !c.Narrow {
		left = c.margin + min(240, widest(regions, func(r Region) string { return r.Name })*0.92+codes+14)
	}
	cell := min(56, (c.width-left-c.margin)/float64(len(regions)))
	side, first := cell*float64(len(regions)), c.top+codes+4
	scale := scaleOf(slices.Concat(distance...))

	c.printf(`<g font-size="%.1f">`, min(textSize, cell*0.92))
	order := seriate(distance)
	for row, i := range order {
		middle := (float64(row) + 0.5) * cell
		if !c.Narrow && regions[i].Name != regions[i].Code {
			c.text(point{left - codes - 12, first + middle}, regions[i].Name, toLeft)
		}
		c.text(point{left - 6, first + middle}, regions[i].Code, toLeft, bold)
		c.printf(`<g transform="translate(%.1f %.1f) rotate(-90)">`, left+middle, first-6)
		c.text(point{}, regions[i].Code, bold)
		c.printf(`</g>`)
		for column, j := range order {
			c.printf(`<rect x="%.2f" y="%.2f" width="%.2f" height="%.2[3]f" fill="%s"><title>%s, %s: %s</title></rect>`,
				left+float64(column)*cell+0.4, first+float64(row)*cell+0.4, cell-0.8, scale.colour(distance[i][j]),
				escape(regions[i].Code), escape(regions[j].Code), c.number(fmt.Sprintf("%.3g", distance[i][j])))
		}
	}
	c.printf(`</g>`)
	return c.finish(c.legend(scale, point{left, first + side + 14}))
}

// A distanceScale is logarithmic, from the least distance that is not zero to the greatest.
type distanceScale struct{ low, high float64 }

func scaleOf(distances []float64) distanceScale {
	apart := slices.DeleteFunc(slices.Clone(distances), func(d float64) bool { return d <= 0 })
	if len(apart) == 0 {
		return distanceScale{1, 1}
	}
	return distanceScale{slices.Min(apart), slices.Max(apart)}
}

func (s distanceScale) share(distance float64) float64 {
	return share(math.Log(distance), math.Log(s.low), math.Log(s.high))
}

// colour is darker for a shorter distance.
func (s distanceScale) colour(distance float64) Colour { return blues(1 - s.share(distance)) }

// legend draws a scale as a strip with figures below it, and returns where that ends.
func (c *canvas) legend(scale distanceScale, corner point) (bottom float64) {
	const thickness, labelRoom = 12, 40
	length := min(400, c.width-corner.x-c.margin-labelRoom/2)
	c.printf(`<linearGradient id="scale">`)
	for step := 0.0; step <= 16; step++ {
		c.printf(`<stop offset="%g" stop-color="%s"/>`, step/16, blues(1-step/16))
	}
	c.printf(`</linearGradient><rect x="%.1f" y="%.1f" width="%.1f" height="%d" fill="url(#scale)" stroke="%s" stroke-width=".5"/>`,
		corner.x, corner.y, length, thickness, faint)
	y, last := corner.y+thickness, math.Inf(-1)
	for _, tick := range ticks(scale.low, scale.high) {
		x := corner.x + length*scale.share(tick)
		if x-last < labelRoom {
			continue
		}
		last = x
		c.line(point{x, y}, point{x, y + 4}, faint, 0.75)
		c.text(point{x, y + 13}, c.number(fmt.Sprintf("%.4g", tick)), `font-size="11"`, centred)
	}
	return y + 20
}

// ticks returns a few round numbers within a range.
func ticks(low, high float64) (marks []float64) {
	if high-low < high/1000 {
		return []float64{high}
	}
	rounds := func(from, to float64) (numbers []float64) {
		for power := math.Floor(math.Log10(from)); math.Pow(10, power) <= to; power++ {
			for _, digit := range []float64{1, 2, 5} {
				if n := digit * math.Pow(10, power); from <= n && n <= to {
					numbers = append(numbers, n)
				}
			}
		}
		return numbers
	}
	if high > 10*low {
		return rounds(low, high)
	}
	step := rounds((high-low)/7, high-low)[0]
	for n := math.Ceil(low / step); n*step <= high; n++ {
		marks = append(marks, n*step)
	}
	return marks
}

// seriate orders regions by joining the two closest groups (by their mean
// distance) until one is left, each time at the ends that are most alike.
func seriate(distance [][]float64) []int {
	groups := make([][]int, len(distance))
	for i := range groups {
		groups[i] = []int{i}
	}
	for len(groups) > 1 {
		a, b, least := 0, 1, math.Inf(1)
		for j := range groups {
			for i := range j {
				if d := meanDistance(distance, groups[i], groups[j]); d < least {
					a, b, least = i, j, d
				}
			}
		}
		var joined []int
		least = math.Inf(1)
		for _, head := range bothWays(groups[a]) {
			for _, tail := range bothWays(groups[b]) {
				if d := distance[head[len(head)-1]][tail[0]]; d < least {
					joined, least = slices.Concat(head, tail), d
				}
			}
		}
		groups[a] = joined
		groups = slices.Delete(groups, b, b+1)
	}
	return groups[0]
}

func meanDistance(distance [][]float64, a, b []int) (sum float64) {
	for _, i := range a {
		for _, j := range b {
			sum += distance[i][j]
		}
	}
	return sum / float64(len(a)*len(b))
}

func bothWays(group []int) [2][]int {
	reversed := slices.Clone(group)
	slices.Reverse(reversed)
	return [2][]int{group, reversed}
}
