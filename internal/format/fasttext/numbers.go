package fasttext

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"strconv"
)

// The ways in which one row of a .vec can be wrong. The rows after it can still be read.
var (
	ErrWidth     = errors.New("a row has the wrong number of values")
	ErrNumber    = errors.New("a value is not a decimal number")
	ErrNotFinite = errors.New("a value is NaN or infinite")
)

// Vector converts the row's numbers.
func (r Row) Vector() ([]float32, error) { return r.AppendVector(make([]float32, 0, r.dim)) }

// AppendVector is Vector for a caller that has memory to use again.
func (r Row) AppendVector(vector []float32) ([]float32, error) {
	start := len(vector)
	for text := r.numbers; len(text) > 0; {
		vector, text = appendPlainNumbers(vector, text)
		var field []byte
		if field, text = cutField(text); len(field) == 0 {
			continue
		}
		x, ok := parseNumber(field)
		if !ok {
			return nil, errorf(ErrNumber, "the row of %.40q has %.20q where a number belongs", r.Word, field)
		}
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, errorf(ErrNotFinite, "the vector of %.40q holds %.20s", r.Word, field)
		}
		vector = append(vector, float32(x))
	}
	if count := len(vector) - start; count != r.dim {
		return nil, errorf(ErrWidth, "the row of %.40q has %d numbers, not %d", r.Word, count, r.dim)
	}
	return vector, nil
}

func cutField(text []byte) (field, rest []byte) {
	for i, b := range text {
		if separates(rune(b)) {
			return text[:i], text[i+1:]
		}
	}
	return text, nil
}

// Start returns up to size bytes of the row's numbers, as they are written.
func (r Row) Start(size int) []byte { return bytes.TrimSpace(r.numbers[:min(len(r.numbers), size)]) }

// parseNumber reads what C's printf writes for a float32, finite or not.
func parseNumber(field []byte) (float64, bool) {
	x, err := strconv.ParseFloat(string(field), 32)
	if errors.Is(err, strconv.ErrSyntax) {
		return math.NaN(), bytes.HasPrefix(bytes.ToLower(field), []byte("-nan"))
	}
	return x, bytes.IndexByte(field, 'x') < 0 && bytes.IndexByte(field, 'X') < 0
}

// Zero reports whether a valid row is the zero vector.
func (r Row) Zero() bool {
	return !bytes.ContainsFunc(r.numbers, func(c rune) bool { return '1' <= c && c <= '9' })
}

// appendPlainNumbers converts the numbers at the start of text that have the form
// -?\d\.\d* with up to 15 decimals, and returns what follows. Nearly all vectors are
// made of them, and taking eight digits at a time is several times as quick as strconv.
func appendPlainNumbers(vector []float32, text []byte) ([]float32, []byte) {
	const window = 20 // a sign, a digit, a point, two loads of eight, and one to spare
	// The last numbers are read on into the slice's capacity, and whatever is there is ignored.
	padded := text[:cap(text)]
	at := 0
	for at < len(text) && at+window <= len(padded) {
		number := (*[window]byte)(padded[at:])
		var sign uint32
		if number[0] == '-' {
			sign = 1
		}
		unsigned := (*[window - 1]byte)(number[sign&1:])
		units := unsigned[0] - '0'
		decimals, digits := eightDigits(binary.LittleEndian.Uint64(unsigned[2:]))
		x := float64(int64(units)*1e8+decimals) * 1e-8
		if digits == 8 {
			further, more := eightDigits(binary.LittleEndian.Uint64(unsigned[10:]))
			x += float64(further) * 1e-16
			digits += more
		}
		end := at + int(sign) + len("0.") + digits
		if units > 9 || unsigned[1] != '.' || digits == 16 || end > len(text) || end < len(text) && text[end] != ' ' {
			break
		}
		vector = append(vector, math.Float32frombits(math.Float32bits(float32(x))|sign<<31))
		at = end + 1
	}
	return vector, text[min(at, len(text)):]
}

// eightDigits reads the digits that open eight bytes, as if zeros filled the rest, and counts them.
func eightDigits(text uint64) (value int64, count int) {
	const each = 0x0101010101010101
	v := text ^ '0'*each
	notDigits := (v + (0x80-10)*each | v) & (0x80 * each)
	v &= (notDigits&-notDigits)>>7 - 1
	v = (v * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	v = (v * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return int64(v * (10000<<32 + 1) >> 32), bits.TrailingZeros64(notDigits) / 8
}
