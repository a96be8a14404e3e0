package table

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Int reads a cell that holds a whole number, also as pandas (325.0) and R
// (1e+05) spell one. It allows no marks between thousands, which cannot be told
// from a fraction.
func Int(cell string) (int64, bool) {
	n, err := strconv.Atoi(strings.TrimSuffix(cell, ".0"))
	if err != nil && strings.ContainsAny(cell, "eE") {
		x, err := strconv.ParseFloat(cell, 64)
		return int64(x), err == nil && x == math.Trunc(x) && math.Abs(x) < 1<<53
	}
	return int64(n), err == nil
}

// Float32 reads a cell that holds a real number, with a decimal point or comma.
func Float32(cell string) (float32, bool) {
	x, err := strconv.ParseFloat(cell, 32)
	if err != nil {
		x, err = strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 32)
	}
	return float32(x), err == nil
}

// Show quotes a cell for a message. A cell that is long or has several words
// is only described, since it may be someone's text, and so is one with a tweet's ID.
func Show(cell string) string {
	switch length := utf8.RuneCountInString(cell); {
	case length == 0:
		return "an empty cell"
	case length > 32 || strings.ContainsFunc(cell, unicode.IsSpace) || tweetID().MatchString(cell):
		return "a text of " + strconv.Itoa(length) + " characters"
	default:
		return strconv.Quote(cell)
	}
}
