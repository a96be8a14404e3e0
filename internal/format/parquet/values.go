package parquet

import (
	"encoding/binary"

	"github.com/ingeotec/acervo/internal/format/dataset"
)

// values are those of a page or a dictionary, as the library decodes them.
type values struct {
	data    []byte
	offsets []uint32 // if their sizes vary
	width   int      // if not; 0 for booleans, which are bits
}

var bitValues = []byte{0, 1}

func (v *values) at(i int) []byte {
	switch {
	case v.offsets != nil:
		return v.data[v.offsets[i]:v.offsets[i+1]]
	case v.width > 0:
		return v.data[i*v.width : (i+1)*v.width]
	}
	return bitValues[v.data[i/8]>>(i%8)&1:][:1]
}

// digest fills a slice with the digests of the values from a position on.
func (v *values) digest(digests []uint64, first int) {
	data := v.data[first*v.width:]
	switch v.width {
	case 4:
		for i := range digests {
			digests[i] = uint64(binary.LittleEndian.Uint32(data[4*i:]))
		}
	case 8:
		for i := range digests {
			digests[i] = binary.LittleEndian.Uint64(data[8*i:])
		}
	default:
		for i := range digests {
			digests[i] = dataset.Digest(v.at(first + i))
		}
	}
}
