package pack

import (
	"bytes"
	"encoding/binary"
	"iter"
	"sync"
)

// numerals are what a line of decimal numbers is made of. A pair of them fits in one byte.
const numerals = "0123456789-. e\n"

// otherPair is the code of every pair of bytes that is not two numerals.
const otherPair = 0

// A pairTable converts between pairs of bytes, read as little-endian numbers, and their codes.
type pairTable struct {
	codeOf [1 << 16]byte
	pairOf [1 << 8]uint16
}

var pairCodes = sync.OnceValue(func() *pairTable {
	table := new(pairTable)
	code := byte(otherPair)
	for _, first := range numerals {
		for _, second := range numerals {
			code++
			pair := uint16(first) | uint16(second)<<8
			table.codeOf[pair], table.pairOf[code] = code, pair
		}
	}
	return table
})

// mostlyNumerals reports whether a text starts with so few other pairs that encodeDecimals does as well as zstd.
func mostlyNumerals(text []byte) bool {
	codeOf := &pairCodes().codeOf
	sample := groupsOf[[2]byte](text[:min(len(text), 4096)])
	others := 0
	for _, pair := range sample {
		if codeOf[binary.LittleEndian.Uint16(pair[:])] == otherPair {
			others++
		}
	}
	return others <= len(sample)/16
}

// encodeDecimals appends a plane with a code for each pair of bytes, and then
// the pairs that have no code of their own. Digits are too random for zstd,
// which would spend most of its time looking for repeats among them.
func (c *coder) encodeDecimals(out, text []byte) []byte {
	codeOf := &pairCodes().codeOf
	pairs := groupsOf[[2]byte](text)
	codes := c.planes[:len(pairs)]
	for i := range pairs {
		codes[i] = codeOf[binary.LittleEndian.Uint16(pairs[i][:])]
	}
	out = c.encodePlane(out, codes)
	for i := range placesOfOthers(codes) {
		out = append(out, pairs[i][:]...)
	}
	return out
}

func (c *coder) decodeDecimals(text, payload []byte) bool {
	pairOf := &pairCodes().pairOf
	pairs := groupsOf[[2]byte](text)
	codes := c.planes[:len(pairs)]
	others, ok := c.decodePlane(codes, payload)
	if !ok || len(text)%2 != 0 || len(others) != 2*bytes.Count(codes, []byte{otherPair}) {
		return false
	}
	for i, code := range codes {
		binary.LittleEndian.PutUint16(pairs[i][:], pairOf[code])
	}
	for i := range placesOfOthers(codes) {
		pairs[i], others = [2]byte(others), others[2:]
	}
	return true
}

// placesOfOthers yields the index of each otherPair.
func placesOfOthers(codes []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			skipped := bytes.IndexByte(codes[from:], otherPair)
			if skipped < 0 || !yield(from+skipped) {
				return
			}
			from += skipped + 1
		}
	}
}
