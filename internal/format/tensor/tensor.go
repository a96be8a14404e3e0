// Package tensor holds what the formats of neural models share: shapes, and a
// scan of little-endian floats for values that no trained model has.
package tensor

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// A Shape lists a tensor's dimensions. With none, the tensor has one element.
type Shape []int64

func (s Shape) String() string {
	dims := make([]string, len(s))
	for i, dim := range s {
		dims[i] = strconv.FormatInt(dim, 10)
	}
	return "(" + strings.Join(dims, ", ") + ")"
}

// Bytes returns the size of the tensor's data, or false if no file could hold it.
func (s Shape) Bytes(elementSize int64) (int64, bool) {
	size := elementSize
	for _, dim := range s {
		if dim < 0 || dim > 0 && size > math.MaxInt64/dim {
			return 0, false
		}
		size *= dim
	}
	return size, true
}

// Elements counts the elements of a shape that Bytes accepts.
func (s Shape) Elements() int64 {
	n, _ := s.Bytes(1)
	return n
}

// A Named is a tensor without its values.
type Named struct {
	Name  string `json:"name"`
	Shape Shape  `json:"shape"`
}

// IsMask reports whether the tensor is the constant with which GPT-2 and its kin
// hide later tokens. It is no weight, and in half precision it is minus infinity.
func (t Named) IsMask() bool { return strings.HasSuffix(t.Name, ".masked_bias") }

// A Float is an encoding of floats: the bits that are all set in a NaN or an
// infinity, repeated to fill 64 bits. The zero Float stands for other data.
type Float uint64

// The encodings.
const (
	F8E4M3 Float = 0x7f7f_7f7f_7f7f_7f7f
	F8E5M2 Float = 0x7c7c_7c7c_7c7c_7c7c
	F16    Float = 0x7c00_7c00_7c00_7c00
	BF16   Float = 0x7f80_7f80_7f80_7f80
	F32    Float = 0x7f80_0000_7f80_0000
	F64    Float = 0x7ff0_0000_0000_0000
)

// A Summary is what a scan of a tensor found.
type Summary struct {
	NonFinite int64
	AllZero   bool
}

// Scan reads the next size bytes of r through buffer, whose length is a multiple of 8.
func (f Float) Scan(r io.Reader, size int64, buffer []byte) (Summary, error) {
	total := Summary{AllZero: true}
	for size > 0 {
		n, err := io.ReadFull(r, buffer[:min(size, int64(len(buffer)))])
		if err != nil {
			return Summary{}, err
		}
		size -= int64(n)
		part := f.Summarize(buffer[:n])
		total = Summary{total.NonFinite + part.NonFinite, total.AllZero && part.AllZero}
	}
	return total, nil
}

// Summarize is Scan for values in memory.
func (f Float) Summarize(data []byte) Summary {
	// Adding the lowest bit of a mask carries into the sign only if all its bits are set.
	mask := uint64(f)
	lowest, sign := mask&^(mask<<1), mask<<1&^mask
	nonFinite, seen := 0, uint64(0)
	for len(data) > 0 {
		// Pass over values that even together lack a bit of the mask, as all those below 2 do.
		for len(data) >= 64 {
			all := load(data) | load(data[8:]) | load(data[16:]) | load(data[24:]) | load(data[32:]) | load(data[40:]) | load(data[48:]) | load(data[56:])
			if (all&mask+lowest)&sign != 0 {
				break
			}
			seen, data = seen|all, data[64:]
		}
		var line [64]byte
		data = data[copy(line[:], data):]
		for i := 0; i < len(line); i += 8 {
			word := load(line[i:])
			seen |= word
			nonFinite += bits.OnesCount64((word&mask + lowest) & sign)
		}
	}
	return Summary{int64(nonFinite), seen&^sign == 0}
}

func load(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }
