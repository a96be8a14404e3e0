package fasttext

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A Selection says whose vectors are wanted: those of Words, whether or not the
// dictionary has them, or else those of the Top most frequent words after the first Skip.
type Selection struct {
	Words     []string // each once
	Top, Skip int
}

// Open is OpenBin for the selected words. It holds no others in memory.
func (s Selection) Open(r io.ReaderAt, size int64) (*Model, error) {
	m := &Model{ends: []int{0}, ids: make([]int32, 0, len(s.Words))}
	places := make(map[string]int, len(s.Words))
	for place, word := range s.Words {
		places[word] = place
		m.addWord([]byte(word))
		m.ids = append(m.ids, unknown)
	}
	b, err := eachWord(r, size, func(e Entry) {
		if place, wanted := places[string(e.Word)]; wanted {
			m.ids[place] = int32(e.ID)
		}
		if s.Words == nil && e.ID >= s.Skip && m.Len() < s.Top {
			m.addWord(e.Word)
			m.ids = append(m.ids, int32(e.ID))
		}
	})
	if err != nil {
		return nil, err
	}
	m.Header, m.input = b.Header, b.inputIn(r)
	return m, nil
}

// Unknown counts the words of the list that the dictionary lacks.
func (m *Model) Unknown() (n int) {
	for _, id := range m.ids {
		if id == unknown {
			n++
		}
	}
	return n
}

// ReadWords returns the words of a text, each once, in the order in which they first
// appear. It stops at the first word past most, so a longer result means too many.
// As in fastText, only ASCII white space separates words, and nothing is normalised.
func ReadWords(r io.Reader, most int) ([]string, error) {
	text := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	text.Buffer(nil, maxWord+len("\n"))
	text.Split(splitAtSpace)

	var words []string
	seen := map[string]bool{}
	for len(words) <= most && text.Scan() {
		word := text.Bytes()
		if len(word) == 0 || seen[string(word)] {
			continue
		}
		// Such a word would get a plausible vector from its n-grams, and a wrong one.
		if !utf8.Valid(word) || bytes.IndexByte(word, 0) >= 0 {
			return nil, fault.Invalid.Errorf("the word %.40q is not UTF-8 text; save the words as plain text in UTF-8", word)
		}
		kept := string(word)
		seen[kept] = true
		words = append(words, kept)
	}
	switch err := text.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fault.Invalid.Errorf("a word is longer than %d KiB; put white space between the words", maxWord>>10)
	case err != nil:
		return nil, err
	case len(words) == 0:
		return nil, fault.Invalid.Errorf("there are no words; give some, with white space between them")
	}
	return words, nil
}

// splitAtSpace is a bufio.SplitFunc that gives an empty token between two spaces.
func splitAtSpace(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if i := bytes.IndexAny(data, " \t\n\v\f\r"); i >= 0 {
		return i + 1, data[:i], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}
