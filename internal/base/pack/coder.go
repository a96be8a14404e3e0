package pack

import (
	"sync"
	"unsafe"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"
)

// A coder has the tables and buffers for one block at a time, in either direction.
type coder struct {
	huffman huff0.Scratch
	planes  [maxBlock]byte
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
	case Decimals:
		return c.encodeDecimals(out, plain)
	default:
		return append(out, plain...)
	}
}

// decode fills plain, and reports whether the payload holds exactly that much.
func (c *coder) decode(plain []byte, kind Kind, payload []byte) bool {
	switch kind {
	case Raw:
		copy(plain, payload)
		return len(payload) == len(plain)
	case Text:
		text, err := zstdDecoder().DecodeAll(payload, plain[:0])
		return err == nil && len(text) == len(plain) && copy(plain, text) == len(plain)
	case Float16, Float32, Float64:
		return c.decodeFloats(plain, payload, kind.width())
	case Seeded:
		return c.decodeSeeded(plain, payload)
	case Decimals:
		return c.decodeDecimals(plain, payload)
	default:
		return false
	}
}

// groupsOf views bytes as whole groups of them. A loop over those checks no
// bounds, which would take up to half of a coder's time.
func groupsOf[Group [2]byte | [4]byte | [8]byte](data []byte) []Group {
	var group Group
	return unsafe.Slice((*Group)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/len(group))
}
