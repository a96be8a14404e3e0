package pack

import (
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/huff0"
)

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
