package check

import "github.com/dustin/go-humanize"

var ruleRounded = errorRule("sample/rounded-ids",
	"Tweet IDs lost their last digits in a spreadsheet or a float64, in all of a list or a stretch of it. Most of them now name no tweet.",
	"export them again from their source, as text, since the digits cannot be restored")

// roundings are the ways in which IDs lose digits, each leaving a mark that a
// sound ID also has by chance: 0.5%, 3% and 66% of the time. So no one ID tells,
// but a stretch of them does, whose length puts chance under 1 in 10^18. When
// the whole list has the mark, fewer do, which put it under 1 in a million.
var roundings = [...]struct {
	stretch, whole int64
	how            string
}{
	{12, 4, "have only zeros after their 15th digit, as a spreadsheet leaves them"},
	{12, 4, "end in 00, as JavaScript and jq print them"},
	{100, 50, "are exact as a float64, so they were rounded through one"},
}

// leastTelling is from March 2015. Older IDs are short, or exact in a float64 too often.
const leastTelling = 1 << 59

// A roundingWatch follows the stretches of marked IDs in a list.
type roundingWatch struct {
	judged int64
	marked [len(roundings)]stretches
}

type stretches struct {
	length, start int64 // of the current one
	total, first  int64 // of those that were long enough
}

// add takes each distinct ID in turn.
func (w *roundingWatch) add(id, line int64) {
	if id < leastTelling {
		return
	}
	w.judged++
	for i, marked := range [...]bool{id%10000 == 0 || id < 1e18 && id%1000 == 0, id%100 == 0, uint64(float64(id)) == uint64(id)} {
		s := &w.marked[i]
		if !marked {
			s.end(roundings[i].stretch)
		} else if s.length++; s.length == 1 {
			s.start = line
		}
	}
}

func (s *stretches) end(enough int64) {
	if s.length >= enough {
		if s.total == 0 {
			s.first = s.start
		}
		s.total += s.length
	}
	s.length = 0
}

// report names the first rounding that fits, since its mark implies the next one's.
func (w *roundingWatch) report(r *report) {
	for i, rounding := range roundings {
		s := &w.marked[i]
		if s.end(min(rounding.stretch, max(w.judged, rounding.whole))); s.total > 0 {
			r.add(ruleRounded, s.first, "%s of %s distinct IDs, from about this line, %s", humanize.Comma(s.total), humanize.Comma(w.judged), rounding.how)
			return
		}
	}
}
