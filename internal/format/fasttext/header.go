package fasttext

import (
	"encoding/binary"
	"math"

	"github.com/dustin/go-humanize"
)

const (
	magic      = "\xba\x16\x4f\x2f"
	headerSize = 92
	entryTail  = 9  // a count and a type follow the NUL
	matrixHead = 17 // flag, rows and columns
	maxNgram   = 20
)

// A Loss is the function that training minimised.
type Loss int32

// An Architecture is the task that a model was trained on.
type Architecture int32

// The losses and architectures that acervo tells apart.
const (
	NegativeSampling Loss = 2

	Skipgram   Architecture = 2
	Supervised Architecture = 3
)

var (
	losses        = map[Loss]string{1: "hs", NegativeSampling: "ns", 3: "softmax", 4: "ova"}
	architectures = map[Architecture]string{1: "cbow", Skipgram: "skipgram", Supervised: "supervised"}
)

func (l Loss) String() string         { return losses[l] }
func (a Architecture) String() string { return architectures[a] }

// A Header is the start of a .bin, field by field.
type Header struct {
	Magic        [4]byte
	Version      int32
	Dim          int32
	Window       int32
	Epochs       int32
	MinCount     int32
	Negatives    int32
	WordNgrams   int32
	Loss         Loss
	Architecture Architecture
	Buckets      int32
	MinN, MaxN   int32 // the lengths of character n-grams
	LRUpdateRate int32
	Sampling     float64
	Entries      int32 // words and labels
	Words        int32
	Labels       int32
	Tokens       int64 // in the corpus, rare words included
	Pruned       int64 // pairs in the prune index, or -1
}

func (h *Header) validate(size int64) error {
	switch {
	case h.Version != 11 && h.Version != 12:
		return errorf(ErrUnsupported, "it is of fastText's format version %d, and only 11 and 12 are read", h.Version)
	case h.Dim <= 0 || h.Words <= 0:
		return errorf(ErrMalformed, "the header gives %d words of %d dimensions", h.Words, h.Dim)
	case h.Buckets < 0 || h.Labels < 0 || h.Tokens < 0 || h.Pruned < -1 || h.MinN < 0 || h.MaxN < 0:
		return errorf(ErrMalformed, "the header gives a negative count")
	case h.Loss.String() == "" || h.Architecture.String() == "":
		return errorf(ErrMalformed, "the header gives loss %d and model %d, which fastText does not have", h.Loss, h.Architecture)
	case !(math.Abs(h.Sampling) <= math.MaxFloat32):
		return errorf(ErrMalformed, "the header gives a sampling threshold of %g", h.Sampling)
	case h.MaxN > 0 && h.Buckets == 0:
		return errorf(ErrMalformed, "the header gives character n-grams but no buckets for them")
	case int64(h.Entries) != int64(h.Words)+int64(h.Labels):
		return errorf(ErrMalformed, "the header gives %d entries for %d words and %d labels", h.Entries, h.Words, h.Labels)
	case int64(h.Entries)*(2+entryTail) > size || h.Pruned > size/8:
		return errorf(ErrTruncated, "the header promises %s words, more than the file's %s bytes can hold",
			humanize.Comma(int64(h.Entries)), humanize.Comma(size))
	case int64(h.Dim) > size:
		return errorf(ErrTruncated, "the header promises %s dimensions, more than the file's %s bytes can hold",
			humanize.Comma(int64(h.Dim)), humanize.Comma(size))
	case h.Dim > maxDim || h.MaxN > maxNgram:
		return errorf(ErrUnsupported, "it has %d dimensions and n-grams of %d characters, and the limits are %d and %d", h.Dim, h.MaxN, maxDim, maxNgram)
	}
	return nil
}

// startsAsBinOf2016 looks for a sound header without the magic number, the version and Pruned, which came later.
func startsAsBinOf2016(head []byte) bool {
	const before, after = 8, 8 // the bytes that it lacks
	var today [headerSize]byte
	if copy(today[before:headerSize-after], head) < headerSize-before-after {
		return false
	}
	if dim := binary.LittleEndian.Uint32(head); dim == 0 || dim > maxDim {
		return false // most files end here, which spares decoding the rest
	}
	var h Header
	_, err := binary.Decode(today[:], binary.LittleEndian, &h)
	h.Version, h.Pruned = 11, -1
	return err == nil && h.validate(math.MaxInt64) == nil
}

func (h *Header) inputRows() int64 {
	if h.Pruned >= 0 {
		return int64(h.Words) + h.Pruned
	}
	return int64(h.Words) + int64(h.Buckets)
}

func (h *Header) outputRows() int64 {
	if h.Architecture == Supervised {
		return int64(h.Labels)
	}
	return int64(h.Words)
}

// AppendRows appends the input rows whose mean is a word's vector, in the
// order in which fastText adds them. id is the word's place in the dictionary,
// or negative for a word that is not there, which has only its n-grams.
func (h *Header) AppendRows(rows []int64, id int, word []byte) []int64 {
	if id >= 0 {
		rows = append(rows, int64(id))
	}
	if string(word) == EndOfLine || h.Version == 11 && h.Architecture == Supervised {
		return rows
	}
	wrapped := append(append(append(make([]byte, 0, 64), '<'), word...), '>')
	shortest, longest := h.MinN, h.MaxN
	firstBucket, buckets := int64(h.Words), uint32(h.Buckets)
	for start := range wrapped {
		if continues(wrapped[start]) {
			continue
		}
		hash, length := uint32(2166136261), int32(0)
		for at := start; at < len(wrapped) && length < longest; at++ {
			// FNV-1a, except that fastText extends each byte's sign.
			hash = (hash ^ uint32(int8(wrapped[at]))) * 16777619
			last := at == len(wrapped)-1
			if !last && continues(wrapped[at+1]) {
				continue
			}
			length++
			if length < shortest || length == 1 && (start == 0 || last) { // a bracket alone is no n-gram
				continue
			}
			rows = append(rows, firstBucket+int64(hash%buckets))
		}
	}
	return rows
}

// continues reports whether a byte is in the middle of a UTF-8 character.
func continues(b byte) bool { return b&0xC0 == 0x80 }
