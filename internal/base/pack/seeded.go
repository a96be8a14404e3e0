package pack

import (
	"encoding/binary"
	"math"
)

const (
	// maxColumns is the most values that a seeded row may have.
	maxColumns = 4096
	// seededHeader is the size of a row's length and the generator's two fields.
	seededHeader = 12
)

// encodeSeeded appends the generator, a bit for each row that differs from what
// it makes, and those rows.
func (c *coder) encodeSeeded(out, plain []byte, columns int, start Uniform) []byte {
	width := 4 * columns
	rows := len(plain) / width
	sent := c.sent[:(rows+7)/8]
	clear(sent)
	differing := c.rows[:0]
	generator := start.rows(columns)
	for i := range rows {
		if row := plain[i*width:][:width]; !generator.matches(row) {
			sent[i/8] |= 1 << (i % 8)
			differing = append(differing, row...)
		}
		generator.advance()
	}
	out = binary.LittleEndian.AppendUint32(out, uint32(columns))
	out = binary.LittleEndian.AppendUint32(out, start.State)
	out = binary.LittleEndian.AppendUint32(out, math.Float32bits(start.Bound))
	out = c.encodePlane(out, sent)
	return c.encodeFloats(out, differing, 4)
}

func (c *coder) decodeSeeded(plain, payload []byte) bool {
	if len(payload) < seededHeader {
		return false
	}
	columns := binary.LittleEndian.Uint32(payload)
	start := Uniform{
		State: binary.LittleEndian.Uint32(payload[4:]),
		Bound: math.Float32frombits(binary.LittleEndian.Uint32(payload[8:])),
	}
	width := 4 * int(columns)
	if columns == 0 || columns > maxColumns || len(plain)%width != 0 {
		return false
	}
	rows := len(plain) / width
	sent := c.sent[:(rows+7)/8]
	payload, ok := c.decodePlane(sent, payload[seededHeader:])
	if !ok {
		return false
	}
	isSent := func(row int) bool { return sent[row/8]>>(row%8)&1 == 1 }
	differing := c.rows[:0]
	for row := range rows {
		if isSent(row) {
			differing = differing[:len(differing)+width]
		}
	}
	if !c.decodeFloats(differing, payload, 4) {
		return false
	}
	generator := start.rows(int(columns))
	for i := range rows {
		if row := plain[i*width:][:width]; isSent(i) {
			differing = differing[copy(row, differing):]
		} else {
			generator.fill(row)
		}
		generator.advance()
	}
	return true
}
