package pack

import "encoding/binary"

// encodeFloats appends one plane with the first byte of every value, one with the second, and so on,
// in the order that transpose leaves. Up to seven last values, which do not fill a group of eight, follow as they are.
func (c *coder) encodeFloats(out, values []byte, width int) []byte {
	grouped, rest := wholeGroups(values, width)
	planes := planes{c.planes[:copy(c.planes[:], grouped)], width}
	planes.transpose()
	planes.swapSign()
	for i := range width {
		out = c.encodePlane(out, planes.at(i))
	}
	return append(out, rest...)
}

func (c *coder) decodeFloats(values, payload []byte, width int) (ok bool) {
	grouped, rest := wholeGroups(values, width)
	planes := planes{grouped, width}
	for i := range width {
		if payload, ok = c.decodePlane(planes.at(i), payload); !ok {
			return false
		}
	}
	planes.swapSign()
	planes.transpose()
	copy(rest, payload)
	return len(payload) == len(rest)
}

func wholeGroups(values []byte, width int) (grouped, rest []byte) {
	end := len(values) - len(values)%(8*width)
	return values[:end], values[end:]
}

// planes are bytes that are cut into as many equal parts as a value has bytes.
type planes struct {
	data  []byte
	width int
}

func (p planes) at(i int) []byte {
	size := len(p.data) / p.width
	return p.data[i*size:][:size]
}

// transpose makes byte j of each value in part i change places with byte i of the value
// at the same position in part j. That turns values into planes, and planes into values.
// Single bytes change places first, then pairs of them, then fours.
func (p planes) transpose() {
	evenRuns := [...]uint64{1: 0x00ff00ff00ff00ff, 2: 0x0000ffff0000ffff, 4: 0x00000000ffffffff}
	for run := 1; run < p.width; run *= 2 {
		for i := range p.width {
			if i&run == 0 {
				exchange(p.at(i), p.at(i+run), 8*run, evenRuns[run])
			}
		}
	}
}

// swapSign trades each sign for the exponent's lowest bit, so that the exponent
// of a float32 or a bfloat16 is alone in the last plane.
func (p planes) swapSign() {
	const topBits = 0x8080808080808080
	exchange(p.at(p.width-2), p.at(p.width-1), 0, topBits)
}

// exchange swaps the bits of b that a mask picks with those of a that lie shift bits higher, eight bytes at a time.
func exchange(a, b []byte, shift int, mask uint64) {
	shift &= 63 // spares the loop a test
	wordsOfA := groupsOf[[8]byte](a)
	wordsOfB := groupsOf[[8]byte](b)[:len(wordsOfA)]
	for i := range wordsOfA {
		x := binary.LittleEndian.Uint64(wordsOfA[i][:])
		y := binary.LittleEndian.Uint64(wordsOfB[i][:])
		differing := (x>>shift ^ y) & mask
		binary.LittleEndian.PutUint64(wordsOfA[i][:], x^differing<<shift)
		binary.LittleEndian.PutUint64(wordsOfB[i][:], y^differing)
	}
}
