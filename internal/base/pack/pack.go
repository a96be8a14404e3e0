// Package pack makes a file's bytes fewer while they travel, and gives them back exactly.
//
// A packed stream is a run of blocks. Each stands alone and says how it was
// coded, so a stream may start at any byte of a file, and the unpacker needs to
// know nothing of the file. docs/contributing/packing.md has the format.
//
// The unpacker refuses a block that fails its checksum, that claims over 256 KiB,
// or whose contents are not exactly as long as it claims. That catches accidents;
// only the digest of the plain bytes shows that they are the right ones.
package pack

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"sort"
)

// version changes with the meaning of any byte, so that neither end misreads the other's blocks.
const version = "v2"

// MediaType is the Content-Type of a packed stream.
const MediaType = "application/vnd.acervo.packed." + version

// ErrDamaged says that a block cannot be unpacked. Those before it were sound.
var ErrDamaged = errors.New("a packed block is damaged")

const (
	// maxBlock bounds a block's plain bytes, and so all that is allocated for it.
	maxBlock = 256 << 10
	// A header is a kind, the plain and the packed length, and a checksum.
	headerSize = 1 + 4 + 4 + 4
	checksumAt = headerSize - 4
)

// A Kind is what some bytes hold, and so how they are coded. The numbers are those on the wire.
type Kind byte

// The kinds. Numbers are little-endian.
const (
	Raw      Kind = 0 // already compressed
	Text     Kind = 1 // or anything else that zstd may shorten
	Float16  Kind = 2 // bfloat16 too
	Float32  Kind = 3
	Float64  Kind = 4
	Seeded   Kind = 5 // rows of float32, some of which may still hold what a Uniform put there
	Decimals Kind = 6 // text that is nearly all numbers
)

// width is the size of one value, or of what is coded as one.
func (k Kind) width() int {
	switch k {
	case Float16, Decimals:
		return 2
	case Float32, Seeded:
		return 4
	case Float64:
		return 8
	default:
		return 1
	}
}

// A Span is a range of a file that holds one kind of bytes.
type Span struct {
	Offset, Length int64
	Kind           Kind

	// These are for Seeded alone.
	Columns   int     // values in a row, at most 4,096
	Generator Uniform // as it stands before the span's first value
}

func (s Span) end() int64 { return s.Offset + s.Length }

// unit is the size of what a block holds a whole number of, or 0 if no block can hold it.
func (s Span) unit() int64 {
	switch {
	case s.Kind != Seeded:
		return int64(s.Kind.width())
	case s.Columns > maxColumns:
		return 0
	default:
		return 4 * int64(s.Columns)
	}
}

// A Layout lists a file's spans in order. What lies between them is Text.
// It is only a guess at what will pack well: a wrong one costs bytes, and changes none.
type Layout []Span

// Add appends a span, and joins it to the last one if they are alike.
func (l Layout) Add(s Span) Layout {
	if s.Length <= 0 {
		return l
	}
	if len(l) > 0 {
		last := &l[len(l)-1]
		if last.Kind == s.Kind && s.Kind != Seeded && last.end() == s.Offset {
			last.Length += s.Length
			return l
		}
	}
	return append(l, s)
}

// block returns the part of the file that the block at an offset holds, of the bytes that are left.
func (l Layout) block(offset, left int64) Span {
	block := Span{Offset: offset, Length: min(left, maxBlock), Kind: Text}
	i := sort.Search(len(l), func(i int) bool { return l[i].end() > offset })
	if i == len(l) {
		return block
	}
	span := l[i]
	if span.Offset > offset {
		block.Length = min(block.Length, span.Offset-offset)
		return block
	}
	block.Length = min(block.Length, span.end()-offset)
	unit := span.unit()
	if unit <= 0 || block.Length < unit {
		return block
	}
	into := offset - span.Offset
	if into%unit != 0 { // the stream starts inside a value or a row
		block.Length = unit - into%unit
		return block
	}
	block.Length -= block.Length % unit
	block.Kind = span.Kind
	if span.Kind == Seeded {
		block.Columns = span.Columns
		block.Generator = span.Generator.Skip(into / 4)
	}
	return block
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum covers all of a block but the checksum's own place.
func checksum(header, payload []byte) uint32 {
	return crc32.Update(crc32.Checksum(header[:checksumAt], castagnoli), castagnoli, payload)
}

// seal fills in the header at the start of a block.
func seal(block []byte, kind Kind, plainLength int) {
	payload := block[headerSize:]
	block[0] = byte(kind)
	binary.LittleEndian.PutUint32(block[1:], uint32(plainLength))
	binary.LittleEndian.PutUint32(block[5:], uint32(len(payload)))
	binary.LittleEndian.PutUint32(block[checksumAt:], checksum(block, payload))
}
