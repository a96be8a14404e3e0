package json

import "golang.org/x/text/transform"

// finiteNumbers is a transform.Transformer that puts numbers in the place of NaN
// and Infinity, which JSON lacks, though Python writes and reads them.
type finiteNumbers struct {
	inString bool
	escaped  bool // the next byte follows a backslash
}

// nonFinite has the words by their first bytes.
var nonFinite = [256]string{'N': "NaN", 'I': "Infinity", '-': "-Infinity"}

// standIn is cut to the length of each word, so that errors keep their places.
const standIn = " 0       "

func (t *finiteNumbers) Reset() { *t = finiteNumbers{} }

func (t *finiteNumbers) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	text := dst[:copy(dst, src)]
	if len(text) < len(src) {
		err = transform.ErrShortDst
	}
	for at, b := range text {
		switch {
		case t.escaped:
			t.escaped = false
		case b == '"':
			t.inString = !t.inString
		case t.inString:
			t.escaped = b == '\\'
		case nonFinite[b] != "":
			word := nonFinite[b]
			switch cut := len(text)-at < len(word); {
			case cut && err != nil:
				return at, at, err
			case cut && !atEOF:
				return at, at, transform.ErrShortSrc
			case !cut && string(text[at:at+len(word)]) == word:
				copy(text[at:], standIn[:len(word)])
			}
		}
	}
	return len(text), len(text), err
}
