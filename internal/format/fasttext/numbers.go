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
		count, used := readPlainNumbers(vector[len(vector):cap(vector)], text)
		vector, text = vector[:len(vector)+count], text[min(used, len(text)):]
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

// readPlainNumbers converts the numbers at the start of text that have the form
// -?\d\.\d+ with up to 16 decimals and end in a space, as many as there is room for. Nearly all
// vectors are made of them, and taking eight digits at a time is several times as quick as strconv.
func readPlainNumbers(values []float32, text []byte) (count, used int) {
	const window = 20 // a sign, a digit, a point, two loads of eight, and a space
	// The last numbers are read on into the slice's capacity, and whatever is there is ignored.
	padded := text[:cap(text)]
	for ; count < len(values) && used+window <= len(padded); count++ {
		number := (*[window]byte)(padded[used : used+window])
		// With or without a sign, the fourth byte is a decimal. Counting from there finds
		// where the next number starts with no test of the sign, so the processor can work ahead.
		length := 3 + countDigits(number[3:])
		if number[length] != ' ' {
			length += countDigits(number[length:])
		}
		sign := 0
		if number[0] == '-' {
			sign = 1
		}
		unsigned := (*[window - 1]byte)(number[sign&1:])
		units := unsigned[0] - '0'
		decimals := length - sign - len("0.")
		if units > 9 || unsigned[1] != '.' || unsigned[2]-'0' > 9 || decimals > 16 || number[length] != ' ' || used+length > len(text) {
			break
		}
		x := float64(int64(units)*1e8+eightDigits(unsigned[2:], decimals)) * 1e-8
		if decimals > 8 {
			x += float64(eightDigits(unsigned[10:], decimals-8)) * 1e-16
		}
		values[count] = math.Float32frombits(math.Float32bits(float32(x)) | uint32(sign)<<31)
		used += length + 1
	}
	return count, used
}

const eachByte = 0x0101010101010101

// countDigits counts the digits that open eight bytes.
func countDigits(text []byte) int {
	v := binary.LittleEndian.Uint64(text) ^ '0'*eachByte
	notDigits := (v + (0x80-10)*eachByte | v) & (0x80 * eachByte)
	return bits.TrailingZeros64(notDigits) >> 3
}

// eightDigits reads eight bytes as a number, with zeros in place of all but the first count, which is at least 1.
func eightDigits(text []byte, count int) int64 {
	v := binary.LittleEndian.Uint64(text) ^ '0'*eachByte
	v &= math.MaxUint64 >> (8 * max(8-count, 0) & 63)
	v = (v * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	v = (v * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return int64(v * (10000<<32 + 1) >> 32)
}
