package token

import (
	"bytes"
	"unicode/utf8"
)

// Line returns a rewritten text as a line of the training text, with no line end.
func (t *Tokenizer) Line(rewritten []byte) []byte {
	tables := loadTables()
	t.linked = replaceLinks(t.linked[:0], rewritten, "_url ", true, "http", "https", "ftp")
	t.folded = append(cutRepeats(tables.fold(t.folded[:0], t.linked)), ' ')
	t.line = tables.cut(t.line[:0], t.folded)
	return t.line
}

// fold makes every number a zero, and takes away case, accents and marks.
func (t *tables) fold(dst []rune, src []byte) []rune {
	for len(src) > 0 {
		c, size := utf8.DecodeRune(src)
		if t.is(c, digit) || c == '+' || c == '-' || c == '.' {
			if rest, ok := t.skipNumber(src); ok {
				dst, src = append(dst, '0', ' '), rest
				continue
			}
		}
		switch src = src[size:]; {
		case t.is(c, erased):
		case !t.is(c, folded):
			dst = joinHangul(dst, c)
		case c < utf8.RuneSelf:
			dst = append(dst, t.asciiFold[c])
		default:
			for _, c := range t.folds[c] {
				dst = joinHangul(dst, c)
			}
		}
	}
	return dst
}

// skipNumber passes over [-+]?\d+\.?\d* or \.\d+, with digits of any script.
func (t *tables) skipNumber(text []byte) (rest []byte, ok bool) {
	first := text[0]
	if first == '+' || first == '-' || first == '.' {
		text = text[1:]
	}
	if rest = t.skipDigits(text); len(rest) == len(text) {
		return nil, false
	}
	if first != '.' && len(rest) > 0 && rest[0] == '.' {
		rest = t.skipDigits(rest[1:])
	}
	return rest, true
}

func (t *tables) skipDigits(text []byte) []byte {
	return bytes.TrimLeftFunc(text, func(c rune) bool { return t.is(c, digit) })
}

// joinHangul appends c, or makes it part of the syllable that text ends in.
func joinHangul(text []rune, c rune) []rune {
	if c < 0x1161 || c > 0x11C2 || len(text) == 0 {
		return append(text, c)
	}
	return joinJamo(text, c)
}

func joinJamo(text []rune, c rune) []rune {
	switch last := &text[len(text)-1]; {
	case c <= 0x1175 && 0x1100 <= *last && *last <= 0x1112:
		*last = 0xAC00 + 588*(*last-0x1100) + 28*(c-0x1161)
	case c >= 0x11A7 && 0xAC00 <= *last && *last <= 0xD7A3 && (*last-0xAC00)%28 == 0:
		*last += c - 0x11A7
	default:
		return append(text, c)
	}
	return text
}

// cutRepeats leaves at most two equal characters in a row.
func cutRepeats(text []rune) []rune {
	kept := text[:0]
	for _, c := range text {
		if n := len(kept); n < 2 || c != kept[n-1] || c != kept[n-2] {
			kept = append(kept, c)
		}
	}
	return kept
}

// cut divides a text that ends in a blank into pieces, with a blank between them.
func (t *tables) cut(dst []byte, text []rune) []byte {
	start := 0 // of the piece in the making
	closePiece := func() {
		if len(dst) > start {
			dst = append(dst, ' ')
			start = len(dst)
		}
	}
	before := ' '
	for _, c := range text {
		keep, closeAfter := true, false
		switch {
		case t.is(before, punct) && t.is(c, punct):
			if len(dst)-start >= 3 { // bytes, not characters
				closePiece()
			}
		case before == '#' || before == '@' || before == '_':
		case t.is(before, punct):
			closePiece()
			keep = c != ' '
		case before != ' ' && t.is(c, punct):
			closePiece()
		case t.is(c, emoji):
			closePiece()
			closeAfter = true
		case c == ' ':
			keep, closeAfter = false, before != ' '
		}
		if keep {
			dst = utf8.AppendRune(dst, c)
		}
		if closeAfter {
			closePiece()
		}
		before = c
	}
	closePiece()
	return bytes.TrimSuffix(dst, []byte{' '})
}
