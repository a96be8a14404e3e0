package pack

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sync"
)

// These define C++'s minstd_rand.
const (
	modulus    = 1<<31 - 1
	multiplier = 48271
)

// A Uniform makes the float32 values between -Bound and Bound that GNU's C++
// library draws from a minstd_rand, as fastText does to start its input matrix.
type Uniform struct {
	State uint32 // under 2³¹
	Bound float32
}

// NewUniform returns a generator that has just been seeded.
func NewUniform(seed uint32, bound float32) Uniform {
	return Uniform{State: max(seed%modulus, 1), Bound: bound}
}

// Skip returns the generator as it stands after so many values.
func (u Uniform) Skip(values int64) Uniform {
	u.State = uint32(uint64(u.State) * factorFor(2*values) % modulus)
	return u
}

// factorFor returns what so many draws multiply the state by.
func factorFor(draws int64) uint64 {
	factor := uint64(1)
	for power := uint64(multiplier); draws > 0; draws >>= 1 {
		if draws&1 == 1 {
			factor = factor * power % modulus
		}
		power = power * power % modulus
	}
	return factor
}

// A leap leads from the state at the start of a row straight to a later draw, so
// that no value waits for the one before. It is that draw's factor divided by the
// modulus, in units of 2⁻⁶⁴ and rounded up.
type leap uint64

func leapOver(draws int64) leap {
	fraction, _ := bits.Div64(factorFor(draws), 0, modulus)
	return leap(fraction + 1)
}

// from returns state·factor mod modulus with no division. The first product
// overflows, which leaves the quotient's fraction, and the second scales that to the remainder.
func (l leap) from(state uint64) uint64 {
	draw, _ := bits.Mul64(state*uint64(l), modulus)
	return draw
}

// columnLeaps lead to the first of each value's two draws.
var columnLeaps = sync.OnceValue(func() []leap {
	leaps := make([]leap, maxColumns)
	for column := range leaps {
		leaps[column] = leapOver(2*int64(column) + 1)
	}
	return leaps
})

// A rowGenerator stands at one row of the matrix that a Uniform fills.
type rowGenerator struct {
	state   uint64
	columns []leap
	nextRow leap
	shaper  shaper
}

// rows returns the generator of rows of 1 to maxColumns values.
func (u Uniform) rows(columns int) *rowGenerator {
	return &rowGenerator{
		state:   uint64(u.State),
		columns: columnLeaps()[:columns],
		nextRow: leapOver(2 * int64(columns)),
		shaper:  newShaper(u.Bound),
	}
}

func (g *rowGenerator) advance() { g.state = g.nextRow.from(g.state) }

// fill writes the row's values.
func (g *rowGenerator) fill(row []byte) {
	state, shaper := g.state, g.shaper
	values := groupsOf[[4]byte](row)[:len(g.columns)]
	for i, column := range g.columns {
		binary.LittleEndian.PutUint32(values[i][:], shaper.value(column.from(state)))
	}
}

// matches reports whether a row holds what fill would write.
func (g *rowGenerator) matches(row []byte) bool {
	state, shaper := g.state, g.shaper
	values := groupsOf[[4]byte](row)[:len(g.columns)]
	for i, column := range g.columns {
		if binary.LittleEndian.Uint32(values[i][:]) != shaper.value(column.from(state)) {
			return false
		}
	}
	return true
}

// A shaper turns the first of a value's two draws into the value.
//
// The library joins that draw x and the next one, y, as x + y·(modulus−1). Divided by
// modulus·(modulus−1), that is the fraction of x·(multiplier/modulus + 1/(modulus·(modulus−1))).
// So one product that overflows stands for both the second draw and the joining.
type shaper struct {
	// The two integers are the same in every shaper. As fields, they stay in registers during a loop.
	joiner uint64  // that factor, in units of 2⁻⁶⁴
	middle uint64  // the product that gives 0
	scale  float64 // from the product's distance to the middle, to the value
}

func newShaper(bound float32) shaper {
	// Rounding the joiner down to a whole number makes the products this much too small, on average.
	const roundedOff = 96_542
	return shaper{
		joiner: multiplier*(1<<33+4) + 4,
		middle: 1<<63 + 1<<32 - roundedOff,
		scale:  float64(bound) * ((1 + 0x1p-31) * 0x1p-63),
	}
}

// value returns the bits of a float32. Every processor gives the same, since no floats are added
// and so none can be fused. About one value in a million differs from the library's, and its row is sent.
func (s shaper) value(draw uint64) uint32 {
	fromMiddle := int64(draw*s.joiner - s.middle)
	return math.Float32bits(float32(float64(fromMiddle) * s.scale))
}
