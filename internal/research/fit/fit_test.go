package fit

import (
	"math"
	"testing"
)

func TestAbsenceCountsMoreInALargeRegion(t *testing.T) {
	profiles := []Profile{{Counts: map[string]int64{"guagua": 100}, Total: 1e6}, {Total: 1e3}, {Total: 1e9}}
	s := Scores(profiles, "guagua")
	if s[0] != math.Log(1e-4) || s[1] >= s[0] || s[2] > s[1]-5 {
		t.Errorf("scores %v: want the region that lists it, then the small one, and the large one far behind", s)
	}
	if s := Scores(profiles, "other"); s != nil {
		t.Errorf("a token that no region lists scores %v", s)
	}
}
