package pack

import (
	"bytes"
	"encoding/binary"
	"math"
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"
)

// A coder has the tables and buffers for one block at a time, in either direction.
type coder struct {
	huffman huff0.Scratch
	planes  [2][maxBlock / 2]byte
	rows    [maxBlock]byte
	sent    [maxBlock / 4 / 8]byte // a bit for each row
}

var coders = sync.Pool{New: func() any { return new(coder) }}

// Both are safe for concurrent use, and their options are valid.
var (
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
			zstd.WithWindowSize(maxBlock), zstd.WithAllLitEntropyCompression(true), zstd.WithLowerEncoderMem(true))
		return encoder
	})
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxBlock))
		return decoder
	})
)

// encode appends the payload for a block's plain bytes.
func (c *coder) encode(out []byte, block Span, plain []byte) []byte {
	switch block.Kind {
	case Text:
		return zstdEncoder().EncodeAll(plain, out)
	case Float16, Float32, Float64:
		return c.encodeFloats(out, plain, block.Kind.width())
	case Seeded:
		return c.encodeSeeded(out, plain, block.Columns, block.Generator)
	default:
		return append(out, plain...)
	}
}

// decode fills plain, and reports whether the payload holds exactly that much.
func (c *coder) decode(plain []byte, kind Kind, payload []byte) bool {
	switch kind {
	case Text:
		text, err := zstdDecoder().DecodeAll(payload, plain[:0])
		return err == nil && len(text) == len(plain) && copy(plain, text) == len(plain)
	case Float16, Float32, Float64:
		return c.decodeFloats(plain, payload, kind.width())
	case Seeded:
		return c.decodeSeeded(plain, payload)
	default:
		return false
	}
}

// seededHeader is the size of a row's length and the generator's two fields.
const seededHeader = 12

// encodeSeeded appends the generator, a bit for each row that differs from what
// it makes, and those rows.
func (c *coder) encodeSeeded(out, plain []byte, columns int, generator Uniform) []byte {
	width := 4 * columns
	rows := len(plain) / width
	sent := c.sent[:(rows+7)/8]
	clear(sent)
	generator.Fill(c.rows[:len(plain)])
	differing := c.rows[:0] // overwrites only rows that have been compared
	for row := range rows {
		start, end := row*width, (row+1)*width
		if !bytes.Equal(plain[start:end], c.rows[start:end]) {
			sent[row/8] |= 1 << (row % 8)
			differing = append(differing, plain[start:end]...)
		}
	}
	out = binary.LittleEndian.AppendUint32(out, uint32(columns))
	out = binary.LittleEndian.AppendUint32(out, generator.State)
	out = binary.LittleEndian.AppendUint32(out, math.Float32bits(generator.Bound))
	out = c.encodePlane(out, sent)
	return c.encodeFloats(out, differing, 4)
}

func (c *coder) decodeSeeded(plain, payload []byte) bool {
	if len(payload) < seededHeader {
		return false
	}
	columns := binary.LittleEndian.Uint32(payload)
	generator := Uniform{
		State: binary.LittleEndian.Uint32(payload[4:]),
		Bound: math.Float32frombits(binary.LittleEndian.Uint32(payload[8:])),
	}
	width := 4 * int(columns)
	if columns == 0 || columns > maxBlock/4 || len(plain)%width != 0 {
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
	generator.Fill(plain)
	for row := range rows {
		if isSent(row) {
			copy(plain[row*width:], differing[:width])
			differing = differing[width:]
		}
	}
	return true
}
