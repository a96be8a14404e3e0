package pack

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/klauspost/compress/huff0"
)

// encodeFloats appends a plane for each byte of a value: all the first bytes,
// then all the second. The top 16 bits are first turned left by one, which
// moves the sign away and leaves the exponent alone in the last plane.
func (c *coder) encodeFloats(out, values []byte, width int) []byte {
	count := len(values) / width
	low, high := c.planes[0][:count], c.planes[1][:count]
	for place := 0; place < width; place += 2 {
		turn := turnAt(place, width)
		for i := range low {
			pair := bits.RotateLeft16(binary.LittleEndian.Uint16(values[i*width+place:]), turn)
			low[i], high[i] = byte(pair), byte(pair>>8)
		}
		out = c.encodePlane(out, low)
		out = c.encodePlane(out, high)
	}
	return out
}

func (c *coder) decodeFloats(values, payload []byte, width int) (ok bool) {
	count := len(values) / width
	low, high := c.planes[0][:count], c.planes[1][:count]
	for place := 0; place < width; place += 2 {
		if payload, ok = c.decodePlane(low, payload); !ok {
			return false
		}
		if payload, ok = c.decodePlane(high, payload); !ok {
			return false
		}
		turn := turnAt(place, width)
		for i := range low {
			pair := uint16(low[i]) | uint16(high[i])<<8
			binary.LittleEndian.PutUint16(values[i*width+place:], bits.RotateLeft16(pair, -turn))
		}
	}
	return len(values)%width == 0 && len(payload) == 0
}

// turnAt says by how many bits the pair of bytes at a place in a value is turned.
func turnAt(place, width int) int {
	if place == width-2 {
		return 1
	}
	return 0
}

// encodePlane appends a length and that many bytes: the plane itself, the one
// byte that it repeats, or its Huffman code. The length tells which.
func (c *coder) encodePlane(out, plane []byte) []byte {
	coded := plane
	if len(plane) > 1 && !looksRandom(plane) {
		c.huffman.Reuse = huff0.ReusePolicyNone
		c.huffman.WantLogLess = 5 // a gain of under 3% is not worth decoding
		switch code, _, err := huff0.Compress4X(plane, &c.huffman); {
		case err == nil:
			coded = code
		case errors.Is(err, huff0.ErrUseRLE):
			coded = plane[:1]
		}
	}
	out = binary.LittleEndian.AppendUint32(out, uint32(len(coded)))
	return append(out, coded...)
}

// looksRandom spares counting all the bytes of a mantissa's plane. It finds
// that no byte is common in a sample.
func looksRandom(plane []byte) bool {
	const samples, common = 512, 16
	if len(plane) < 2*samples {
		return false
	}
	var counts [256]uint8
	step := len(plane) / samples
	for i := range samples {
		b := plane[i*step]
		counts[b]++
		if counts[b] == common {
			return false
		}
	}
	return true
}

// decodePlane fills a plane from the start of a payload, and returns the rest.
func (c *coder) decodePlane(plane, payload []byte) (rest []byte, ok bool) {
	if len(payload) < 4 {
		return nil, false
	}
	length, payload := int64(binary.LittleEndian.Uint32(payload)), payload[4:]
	if length > int64(min(len(payload), len(plane))) {
		return nil, false
	}
	coded, rest := payload[:length], payload[length:]
	switch len(coded) {
	case len(plane):
		copy(plane, coded)
	case 1:
		for i := range plane {
			plane[i] = coded[0]
		}
	default:
		table, code, err := huff0.ReadTable(coded, &c.huffman)
		if err != nil {
			return nil, false
		}
		decoded, err := table.Decoder().Decompress4X(plane[:0:len(plane)], code)
		if err != nil || len(decoded) != len(plane) {
			return nil, false
		}
	}
	return rest, true
}
