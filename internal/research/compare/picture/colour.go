package picture

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"slices"

	"github.com/ingeotec/acervo/internal/research/compare/umap"
)

// A Colour is red, green and blue in sRGB. As text it is #rrggbb.
type Colour [3]uint8

func (c Colour) String() string { return fmt.Sprintf("#%02x%02x%02x", c[0], c[1], c[2]) }

// MarshalText implements encoding.TextMarshaler.
func (c Colour) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Colour) UnmarshalText(text []byte) error {
	digits, ok := bytes.CutPrefix(text, []byte("#"))
	if !ok || len(digits) != hex.EncodedLen(len(c)) {
		return fmt.Errorf("%.20q is not a colour; want #rrggbb", text)
	}
	_, err := hex.Decode(c[:], digits)
	return err
}

// Colours turns a layout in three dimensions into colours, so that points that
// lie close look alike. Its axes become those of the Oklab colour space.
func Colours(points []umap.Point) []Colour {
	axis := func(of func(umap.Point) float32) func(umap.Point) float64 {
		values := make([]float64, len(points))
		for i, p := range points {
			values[i] = float64(of(p))
		}
		low, high := bulk(values, 0.02)
		return func(p umap.Point) float64 { return 2*share(float64(of(p)), low, high) - 1 }
	}
	x := axis(func(p umap.Point) float32 { return p.X })
	y := axis(func(p umap.Point) float32 { return p.Y })
	z := axis(func(p umap.Point) float32 { return p.Z })
	colours := make([]Colour, len(points))
	for i, p := range points {
		colours[i] = oklab(0.69+0.11*z(p), 0.01+0.125*x(p), 0.125*y(p))
	}
	return colours
}

// bulk returns the range of the values, less a share of them at each end.
func bulk(values []float64, tail float64) (low, high float64) {
	sorted, skipped := slices.Sorted(slices.Values(values)), int(tail*float64(len(values)))
	return sorted[skipped], sorted[len(sorted)-1-skipped]
}

// share says how far along a range a value lies, from 0 to 1.
func share(value, low, high float64) float64 {
	if high <= low {
		return 0.5
	}
	return min(1, max(0, (value-low)/(high-low)))
}

// blues runs evenly from pale yellow at 0 through green to navy at 1. Only its
// lightness carries the value, so it survives grey print and colour blindness.
func blues(t float64) Colour {
	hue, chroma := (105+165*t)*math.Pi/180, 0.045+0.085*math.Sin(t*0.62*math.Pi)
	return oklab(0.975-0.665*t, chroma*math.Cos(hue), chroma*math.Sin(hue))
}

// oklab converts from Björn Ottosson's colour space, in which equal steps look equal.
func oklab(lightness, a, b float64) (c Colour) {
	cube := func(x float64) float64 { return x * x * x }
	l := cube(lightness + 0.3963377774*a + 0.2158037573*b)
	m := cube(lightness - 0.1055613458*a - 0.0638541728*b)
	s := cube(lightness - 0.0894841775*a - 1.2914855480*b)
	for i, linear := range [3]float64{
		4.0767416621*l - 3.3077115913*m + 0.2309699292*s,
		-1.2684380046*l + 2.6097574011*m - 0.3413193965*s,
		-0.0041960863*l - 0.7034186147*m + 1.7076147010*s,
	} {
		encoded := 12.92 * linear
		if linear > 0.0031308 {
			encoded = 1.055*math.Pow(linear, 1/2.4) - 0.055
		}
		c[i] = uint8(math.Round(255 * share(encoded, 0, 1)))
	}
	return c
}

func (c Colour) dark() bool { return 299*int(c[0])+587*int(c[1])+114*int(c[2]) < 128_000 }
