// Package safetensors reads the format of that name: a little-endian 64-bit
// length, that many bytes of JSON that place each tensor, and then the tensors.
//
// It refuses a header that is longer than the file or than 100 MB, that repeats
// a key, or whose tensors do not cover the rest of the file exactly.
package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/tensor"
)

// maxHeader is the reference library's limit.
const maxHeader = 100_000_000

// ErrTruncated marks a file that holds less than its header promises.
var ErrTruncated = errors.New("the file is cut short")

// A Header lists a file's tensors in the order of their data, which follows it with no gaps.
type Header struct {
	Tensors []Tensor
	Padded  bool // white space comes before the JSON, which the format forbids but readers allow
}

// A Tensor is one entry of the header.
type Tensor struct {
	Name    string       `json:"-"`
	DType   string       `json:"dtype"`
	Shape   tensor.Shape `json:"shape"`
	Offsets []int64      `json:"data_offsets"`
}

// Size returns the length of the tensor's data.
func (t Tensor) Size() int64 { return t.Offsets[1] - t.Offsets[0] }

// Float returns the encoding of the tensor's values, or false if its dtype is not known here.
func (t Tensor) Float() (tensor.Float, bool) {
	d, known := dtypes[t.DType]
	return d.float, known
}

var dtypes = map[string]struct {
	size  int64
	float tensor.Float
}{
	"BOOL": {1, 0}, "U8": {1, 0}, "I8": {1, 0}, "F8_E8M0": {1, 0}, "F8_E4M3": {1, tensor.F8E4M3}, "F8_E5M2": {1, tensor.F8E5M2},
	"U16": {2, 0}, "I16": {2, 0}, "F16": {2, tensor.F16}, "BF16": {2, tensor.BF16},
	"U32": {4, 0}, "I32": {4, 0}, "F32": {4, tensor.F32},
	"U64": {8, 0}, "I64": {8, 0}, "F64": {8, tensor.F64}, "C64": {8, tensor.F32},
}

// ReadHeader reads the header of a file of the given size, and leaves r at the first tensor.
func ReadHeader(r io.Reader, size int64) (*Header, error) {
	var length uint64
	if err := binary.Read(r, binary.LittleEndian, &length); err != nil {
		return nil, fmt.Errorf("%w: it ends inside the header's length", ErrTruncated)
	}
	if length > maxHeader {
		return nil, fmt.Errorf("it claims a header of %d bytes, above the format's limit of 100 MB", length)
	}
	data := size - 8 - int64(length)
	if data < 0 {
		return nil, fmt.Errorf("%w: it ends inside a header of %s bytes", ErrTruncated, humanize.Comma(int64(length)))
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return nil, err
	}
	if !utf8.Valid(text) || !json.Valid(text) {
		return nil, errors.New("the header is not JSON in UTF-8")
	}
	h := &Header{Padded: text[0] != '{'}
	if err := eachMember(text, "the header", h.add); err != nil {
		return nil, err
	}
	slices.SortStableFunc(h.Tensors, func(a, b Tensor) int { return slices.Compare(a.Offsets, b.Offsets) })
	return h, h.covers(data)
}

// eachMember goes through a valid JSON object. Decoding it whole would hide a repeated key.
func eachMember(text []byte, what string, visit func(key string, value json.RawMessage) error) error {
	decoder, seen := json.NewDecoder(bytes.NewReader(text)), map[string]bool{}
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return fmt.Errorf("%s is not a JSON object", what)
	}
	for decoder.More() {
		token, err := decoder.Token()
		key, _ := token.(string)
		if seen[key] {
			return fmt.Errorf("%s has the key %.80q twice", what, key)
		}
		seen[key] = true
		var value json.RawMessage
		if err := cmp.Or(err, decoder.Decode(&value)); err != nil {
			return err
		}
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

func (h *Header) add(key string, value json.RawMessage) error {
	if key == "__metadata__" {
		return checkMetadata(value)
	}
	t := Tensor{Name: key}
	if json.Unmarshal(value, &t) != nil || t.DType == "" || t.Shape == nil || len(t.Offsets) != 2 || t.Offsets[0] < 0 || t.Offsets[1] < t.Offsets[0] {
		return fmt.Errorf("the tensor %.80q needs a dtype, a shape, and two rising data_offsets", key)
	}
	d, known := dtypes[t.DType]
	if size, ok := t.Shape.Bytes(max(d.size, 1)); !ok || known && size != t.Size() {
		return fmt.Errorf("the tensor %.80q has %d bytes, which do not fit %.20s of shape %.80s", key, t.Size(), t.DType, t.Shape)
	}
	h.Tensors = append(h.Tensors, t)
	return nil
}

func checkMetadata(metadata json.RawMessage) error {
	if string(metadata) == "null" {
		return nil
	}
	return eachMember(metadata, "__metadata__", func(key string, value json.RawMessage) error {
		if !bytes.HasPrefix(value, []byte(`"`)) {
			return fmt.Errorf("the value of %.80q in __metadata__ is not a string", key)
		}
		return nil
	})
}

func (h *Header) covers(data int64) error {
	var end int64
	for _, t := range h.Tensors {
		if t.Offsets[0] != end {
			return fmt.Errorf("the tensor %.80q starts at byte %d of the data, but the one before it ends at %d", t.Name, t.Offsets[0], end)
		}
		end = t.Offsets[1]
	}
	switch {
	case end > data:
		return fmt.Errorf("%w: %s bytes of its tensors are missing", ErrTruncated, humanize.Comma(end-data))
	case end < data:
		return fmt.Errorf("%s bytes follow the last tensor", humanize.Comma(data-end))
	}
	return nil
}
