package picture

import (
	"fmt"
	"math"
	"slices"
)

// HeatMap draws the distances between regions, with similar regions side by
// side. The scale is logarithmic, or one far region would leave the rest alike.
func HeatMap(h Heading, regions []Region, distance [][]float64) []byte {
	const legendWidth = 76
	codes := widest(regions, func(r Region) string { return r.Code })
	left := margin + min(240, widest(regions, func(r Region) string { return r.Name })*0.92+codes+14)
	cell := min(56, (width-left-legendWidth-margin)/float64(len(regions)))
	side, first := cell*float64(len(regions)), top+codes+4
	low, high := spread(distance)
	shade := func(d float64) float64 { return share(math.Log(d), math.Log(low), math.Log(high)) }

	c := newCanvas(h, first+side+margin)
	c.printf(`<g font-size="%.1f">`, min(textSize, cell*0.8))
	order := seriate(distance)
	for row, i := range order {
		middle := (float64(row) + 0.5) * cell
		if regions[i].Name != regions[i].Code {
			c.text(point{left - codes - 12, first + middle}, regions[i].Name, toLeft)
		}
		c.text(point{left - 6, first + middle}, regions[i].Code, toLeft, bold)
		c.printf(`<g transform="translate(%.1f %.1f) rotate(-90)">`, left+middle, first-6)
		c.text(point{}, regions[i].Code, bold)
		c.printf(`</g>`)
		for column, j := range order {
			c.printf(`<rect x="%.2f" y="%.2f" width="%.2f" height="%.2[3]f" fill="%s"><title>%s, %s: %s</title></rect>`,
				left+float64(column)*cell+0.4, first+float64(row)*cell+0.4, cell-0.8, blues(1-shade(distance[i][j])),
				escape(regions[i].Code), escape(regions[j].Code), c.number(fmt.Sprintf("%.3g", distance[i][j])))
		}
	}
	c.printf(`</g>`)

	x, length := left+side+20, min(side, 320)
	c.printf(`<linearGradient id="scale" x1="0" y1="1" x2="0" y2="0">`)
	for step := 0.0; step <= 16; step++ {
		c.printf(`<stop offset="%g" stop-color="%s"/>`, step/16, blues(1-step/16))
	}
	c.printf(`</linearGradient><rect x="%.1f" y="%.1f" width="14" height="%.1f" fill="url(#scale)" stroke="%s" stroke-width=".5"/>`, x, first, length, faint)
	for _, tick := range ticks(low, high) {
		y := first + length*(1-shade(tick))
		c.line(point{x + 14, y}, point{x + 18, y}, faint, 0.75)
		c.text(point{x + 22, y}, c.number(fmt.Sprintf("%.4g", tick)), `font-size="11"`)
	}
	return c.finish()
}

// spread returns the least and the greatest distance that is not zero.
func spread(distance [][]float64) (low, high float64) {
	apart := slices.DeleteFunc(slices.Concat(distance...), func(d float64) bool { return d <= 0 })
	if len(apart) == 0 {
		return 1, 1
	}
	return slices.Min(apart), slices.Max(apart)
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
