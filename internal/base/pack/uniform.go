package pack

import (
	"encoding/binary"
	"math"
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
	state, factor := uint64(u.State), uint64(multiplier)
	for draws := 2 * values; draws > 0; draws >>= 1 {
		if draws&1 == 1 {
			state = multiply(state, factor)
		}
		factor = multiply(factor, factor)
	}
	return Uniform{State: uint32(state), Bound: u.Bound}
}

// Fill writes the next len(out)/4 values.
//
// The library rounds four times in float64, in ways that a compiler may fuse.
// Here the two draws are joined as integers, which every processor does alike.
// A few values in a hundred million then differ from the library's, and their rows are sent.
func (u Uniform) Fill(out []byte) {
	const (
		span       = modulus - 1
		half       = span * span / 2
		twoSteps   = multiplier * multiplier % modulus
		fourSteps  = twoSteps * twoSteps % modulus
		correction = 1 + span + half // the draws count from 1, and the values from the middle
	)
	scale := float64(u.Bound) / half
	value := func(first uint64) uint32 {
		joined := int64(first+multiply(first, multiplier)*span) - correction
		return math.Float32bits(float32(float64(joined) * scale))
	}
	// Two values at a time, so that neither multiplication waits for the other.
	even := multiply(uint64(u.State), multiplier)
	odd := multiply(even, twoSteps)
	for ; len(out) >= 8; out = out[8:] {
		binary.LittleEndian.PutUint32(out, value(even))
		binary.LittleEndian.PutUint32(out[4:], value(odd))
		even = multiply(even, fourSteps)
		odd = multiply(odd, fourSteps)
	}
	if len(out) >= 4 {
		binary.LittleEndian.PutUint32(out, value(even))
	}
}

// multiply returns a·b mod 2³¹−1 with no division: 2³¹ is 1, so the high bits add to the low.
func multiply(a, b uint64) uint64 {
	product := a * b
	product = product&modulus + product>>31
	return product&modulus + product>>31
}
