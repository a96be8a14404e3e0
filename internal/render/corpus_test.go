package render

import "testing"

func TestCountsAreSpeltAsOnThePage(t *testing.T) {
	for _, c := range []struct {
		n                   int64
		thousands, millions string
	}{
		{0, "0", "0"},
		{999, "999", "999"},
		{8_930, "9K", "8.93K"},
		{140_000, "140K", "0.14M"},
		{1_376_499, "1,376K", "1.38M"},
		{999_999, "1,000K", "1.00M"},
		{2_887_920_000, "2,887,920K", "2,887.92M"},
	} {
		if a, b := thousands(c.n), millions(c.n); a != c.thousands || b != c.millions {
			t.Errorf("%d is spelt %s and %s, want %s and %s", c.n, a, b, c.thousands, c.millions)
		}
	}
}
