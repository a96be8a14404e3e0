package card

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

// A figure is a number as someone wrote it.
type figure struct {
	text    string
	value   float64 // a percentage is divided by 100
	unit    float64 // of its last digit
	percent bool
}

var (
	figureForm = lazy.Regexp(`^([-+]?\d*)(?:[.,](\d+))?(?:[eE]([-+]?\d{1,3}))?\pZ?(%?)$`)
	thousands  = lazy.Regexp(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
)

// readFigure returns each way to read a number. A comma is a decimal mark,
// except that in 1,234 it may also part the thousands.
func readFigure(text string) (readings []figure) {
	spellings := []string{strings.ReplaceAll(text, "−", "-")}
	if thousands().MatchString(text) {
		spellings = append(spellings, strings.ReplaceAll(text, ",", ""))
	}
	for _, spelling := range spellings {
		parts := figureForm().FindStringSubmatch(spelling)
		if parts == nil {
			continue
		}
		whole, fraction, percent := parts[1], parts[2], parts[4] != ""
		exponent, _ := strconv.Atoi(cmp.Or(parts[3], "0"))
		if exponent -= len(fraction); percent {
			exponent -= 2
		}
		if value, err := strconv.ParseFloat(whole+fraction+"e"+strconv.Itoa(exponent), 64); err == nil {
			readings = append(readings, figure{text, value, math.Pow10(exponent), percent})
		}
	}
	return readings
}

// agrees reports whether two figures could be one number rounded differently,
// or written once as a percentage with no sign.
func (f figure) agrees(other figure) bool {
	near := func(a, b figure, scale float64) bool {
		return math.Abs(a.value*scale-b.value) <= max(a.unit*scale, b.unit)*(0.5+1e-6)
	}
	asPercentage := func(share, bare figure) bool {
		return !bare.percent && (share.percent || math.Abs(share.value) <= 1 && math.Abs(bare.value) > 1) && near(share, bare, 100)
	}
	return near(f, other, 1) || asPercentage(f, other) || asPercentage(other, f)
}
