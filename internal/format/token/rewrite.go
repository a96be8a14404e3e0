package token

import (
	"bytes"
	"unicode/utf8"
)

// Rewrite evens out white space, undoes HTML escapes, puts placeholders for
// links, hashtags and mentions, and shortens laughs. Its result decides
// whether a tweet is kept, and is the input of Line.
func (t *Tokenizer) Rewrite(text []byte) []byte {
	a := joinGaps(t.passes[0][:0], text)
	b := unescape(t.passes[1][:0], a)
	a = replaceLinks(a[:0], b, " _url ", false, "http", "https")
	b = replaceMarked(b[:0], a, '#', " _htag ")
	a = replaceMarked(a[:0], b, '@', " _usr ")
	b = shortenLaughs(b[:0], a, 'j')
	a = shortenLaughs(a[:0], b, 'h')
	t.passes = [2][]byte{a, b}
	return a
}

// joinGaps makes one blank of each run of white space and underscores.
func joinGaps(dst, src []byte) []byte {
	tables, inGap := loadTables(), false
	for len(src) > 0 {
		c, size := utf8.DecodeRune(src)
		gap := c == '_' || tables.is(c, space)
		if !gap {
			dst = utf8.AppendRune(dst, c)
		} else if !inGap {
			dst = append(dst, ' ')
		}
		src, inGap = src[size:], gap
	}
	return dst
}

var entities = [...]struct {
	name      string
	character byte
}{{"amp;", '&'}, {"lt;", '<'}, {"gt;", '>'}}

func unescape(dst, src []byte) []byte {
	for {
		before, after, found := bytes.Cut(src, []byte{'&'})
		if dst = append(dst, before...); !found {
			return dst
		}
		character := byte('&')
		for _, entity := range entities {
			if rest, ok := bytes.CutPrefix(after, []byte(entity.name)); ok {
				character, after = entity.character, rest
				break
			}
		}
		dst, src = append(dst, character), after
	}
}

// replaceLinks replaces a scheme, "://" and the non-blanks that follow.
func replaceLinks(dst, src []byte, placeholder string, anyCase bool, schemes ...string) []byte {
	const separator = "://"
search:
	for {
		before, after, found := bytes.Cut(src, []byte(separator))
		if !found {
			return append(dst, src...)
		}
		for _, scheme := range schemes {
			start := len(before) - len(scheme)
			if start < 0 || len(after) == 0 || after[0] == ' ' {
				continue
			}
			if given := before[start:]; string(given) == scheme || anyCase && bytes.EqualFold(given, []byte(scheme)) {
				dst, src = append(append(dst, before[:start]...), placeholder...), fromBlank(after)
				continue search
			}
		}
		dst, src = append(append(dst, before...), separator...), after
	}
}

// replaceMarked replaces a mark and the non-blanks that follow, even inside a word.
func replaceMarked(dst, src []byte, mark byte, placeholder string) []byte {
	for {
		before, after, found := bytes.Cut(src, []byte{mark})
		if dst = append(dst, before...); !found {
			return dst
		}
		if src = fromBlank(after); len(src) < len(after) {
			dst = append(dst, placeholder...)
		} else {
			dst = append(dst, mark)
		}
	}
}

func fromBlank(text []byte) []byte {
	if i := bytes.IndexByte(text, ' '); i >= 0 {
		return text[i:]
	}
	return nil
}

// shortenLaughs makes "jaja" of "jajaaja" and, as the original does, "hihilo" of "hielo".
func shortenLaughs(dst, src []byte, consonant byte) []byte {
	const small = 'a' - 'A'
	vowel := func(c byte) bool { c |= small; return c == 'a' || c == 'e' || c == 'i' }
	copied := 0
	for i := 0; i+2 < len(src); i++ {
		if src[i]|small != consonant || !vowel(src[i+1]) {
			continue
		}
		end := i + 2
		for end < len(src) && (src[end]|small == consonant || vowel(src[end])) {
			end++
		}
		if end > i+2 {
			dst = append(append(dst, src[copied:i]...), consonant, src[i+1], consonant, src[i+1])
			copied, i = end, end-1
		}
	}
	return append(dst, src[copied:]...)
}
