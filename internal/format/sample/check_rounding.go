package sample

import (
	"math"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
)

var ruleRounded = check.ErrorRule("sample/rounded-ids",
	"Tweet IDs lost their last digits in a spreadsheet or a float64, in all of a list or a stretch of it. Most of them now name no tweet.",
	"export them again from their source, as text, since the digits cannot be restored")

var ruleSomeRounded = check.WarningRule("sample/some-rounded-ids",
	"More tweet IDs end in zeros than chance allows, as when a rounded list was merged into a sound one.",
	"export them again from their source, as text, since the digits cannot be restored")

// roundings are the ways in which IDs lose digits. Each leaves a mark that a
// sound ID also has by chance (0.5%, 3% and 66% of the time), so only a run of
// marked IDs is evidence.
var roundings = [...]struct {
	stretch int64   // the run that chance gives less than once in 10^18
	whole   int64   // the length that is enough if the whole list is marked: once in a million
	chance  float64 // at most, that a sound ID is marked
	how     string
}{
	{12, 4, 0.008, "have only zeros after their 15th digit, as a spreadsheet leaves them"},
	{12, 4, 0.04, "end in 00, as JavaScript and jq print them"},
	{100, 50, 1, "are exact as a float64, so they were rounded through one"},
}

// firstJudgedID is from March 2015. Older IDs are too short to show rounding, or too often exact in a float64.
const firstJudgedID = 1 << 59

// A roundingWatch follows the stretches of marked IDs in a list.
type roundingWatch struct {
	judged int64
	marked [len(roundings)]stretches
}

type stretches struct {
	length, start int64 // of the current one
	all           int64 // marked IDs, in a stretch or not
	total, first  int64 // of those that were long enough
}

// add takes each distinct ID in turn.
func (w *roundingWatch) add(id, line int64) {
	if id < firstJudgedID {
		return
	}
	w.judged++
	marks := [len(roundings)]bool{
		id%10000 == 0 || id < 1e18 && id%1000 == 0,
		id%100 == 0,
		uint64(float64(id)) == uint64(id),
	}
	for i, marked := range marks {
		s := &w.marked[i]
		if !marked {
			s.end(roundings[i].stretch)
			continue
		}
		s.all++
		s.length++
		if s.length == 1 {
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
func (w *roundingWatch) report(r *check.Report) {
	for i, rounding := range roundings {
		s := &w.marked[i]
		s.end(min(rounding.stretch, max(w.judged, rounding.whole)))
		if s.total > 0 {
			r.Add(ruleRounded, s.first, "%s of %s distinct IDs, from about this line, %s", humanize.Comma(s.total), humanize.Comma(w.judged), rounding.how)
			return
		}
	}
	for i, rounding := range roundings {
		// Chance stays within ten deviations, and a dozen more for a short list.
		expected := rounding.chance * float64(w.judged)
		if marked := w.marked[i].all; float64(marked) > expected+10*math.Sqrt(expected)+12 {
			r.Add(ruleSomeRounded, 0, "%s of %s distinct IDs, scattered among the others, %s", humanize.Comma(marked), humanize.Comma(w.judged), rounding.how)
			return
		}
	}
}
