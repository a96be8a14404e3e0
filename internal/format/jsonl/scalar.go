package jsonl

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// quoted returns the text of the string at a position, which lasts until the next call.
func (r *Rows) quoted(at int) (text []byte, end int, err error) {
	data, start := r.data, at+1
	at = plainEnd(data, start)
	if at < len(data) && data[at] == '"' {
		return data[start:at], at + 1, nil
	}

	text = r.unquoted[:0]
	text = append(text, data[start:at]...)
	for at < len(data) {
		switch b := data[at]; {
		case b == '"':
			r.unquoted = text
			return text, at + 1, nil
		case b == '\\':
			letter, size := unescape(data[at:])
			if size == 0 {
				return nil, 0, r.unexpected(at+1, `an escape such as \n or \u00f1`)
			}
			text = utf8.AppendRune(text, letter)
			at += size
		case b < ' ':
			return nil, 0, r.unexpected(at, "escaped, as a control character in a string")
		default:
			end := plainEnd(data, at)
			text = append(text, data[at:end]...)
			at = end
		}
	}
	return nil, 0, errCut
}

// plainEnd returns the position of the next quote, backslash or control character. It looks at eight bytes at a time.
func plainEnd(data []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:])
		// Subtracting from a byte sets its high bit if the byte was smaller.
		below := ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones) | (word - ' '*ones)
		if found := below &^ word & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(data) && data[at] != '"' && data[at] != '\\' && data[at] >= ' ' {
		at++
	}
	return at
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape returns the letter that an escape stands for and the escape's size, which is 0 if it is none.
func unescape(data []byte) (letter rune, size int) {
	if len(data) > 1 && shortEscapes[data[1]] != 0 {
		return rune(shortEscapes[data[1]]), 2
	}
	letter = codeUnit(data)
	if letter < 0 {
		return 0, 0
	}
	if utf16.IsSurrogate(letter) {
		if pair := utf16.DecodeRune(letter, codeUnit(data[6:])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return letter, 6
}

// hexValues holds -1 for the bytes that are not hexadecimal digits.
var hexValues = func() (values [256]int8) {
	for b := range values {
		values[b] = int8(max(bytes.IndexByte([]byte("0123456789abcdef"), byte(b)), bytes.IndexByte([]byte("0123456789ABCDEF"), byte(b))))
	}
	return values
}()

// codeUnit reads \u00f1, or returns a negative number.
func codeUnit(data []byte) rune {
	if len(data) < 6 || data[0] != '\\' || data[1] != 'u' {
		return -1
	}
	return rune(hexValues[data[2]])<<12 | rune(hexValues[data[3]])<<8 | rune(hexValues[data[4]])<<4 | rune(hexValues[data[5]])
}

var literals = []struct {
	text string
	kind kinds
}{{"null", 0}, {"true", boolean}, {"false", boolean}, {"NaN", 0}, {"Infinity", fraction}, {"-Infinity", fraction}}

// bare returns the number or literal that data starts with, or nil. A null has
// no kind, and nor has NaN, which is how pandas spells a missing value of any type.
func bare(data []byte) ([]byte, kinds) {
	if size, kind := number(data); size > 0 {
		return data[:size], kind
	}
	for _, literal := range literals {
		if bytes.HasPrefix(data, []byte(literal.text)) {
			return data[:len(literal.text)], literal.kind
		}
	}
	return nil, 0
}

// number returns the size of the number that data starts with, or 0.
func number(data []byte) (size int, kind kinds) {
	start := 0
	if data[0] == '-' {
		start++
	}
	end := digitsEnd(data, start)
	if end == start || data[start] == '0' && end > start+1 {
		return 0, 0
	}
	kind = integer
	if end < len(data) && data[end] == '.' {
		start = end + 1
		end, kind = digitsEnd(data, start), fraction
	}
	if end > start && end < len(data) && (data[end] == 'e' || data[end] == 'E') {
		start = end + 1
		if start < len(data) && (data[start] == '+' || data[start] == '-') {
			start++
		}
		end, kind = digitsEnd(data, start), fraction
	}
	if end == start {
		return 0, 0
	}
	return end, kind
}

func digitsEnd(data []byte, at int) int {
	for at < len(data) && data[at]-'0' <= 9 {
		at++
	}
	return at
}
