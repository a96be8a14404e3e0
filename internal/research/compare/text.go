package compare

import (
	"bufio"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/format/token"
)

// A Text holds the tokens of some text, as the corpus would count them.
type Text map[string]Use

// A Use is how a text uses one token.
type Use struct {
	Count int64
	Names int64  // the times that it was capitalised inside a sentence
	Typed string // one of its spellings in the text
}

const maxLine = 64 << 20

// ReadText counts the tokens of a text, which may be gzipped, line by line.
func ReadText(r io.Reader) (Text, error) {
	text := Text{}
	var tokenizer token.Tokenizer
	lines := bufio.NewScanner(table.Text(r))
	lines.Buffer(nil, maxLine)
	for n := 1; lines.Scan(); n++ {
		if !utf8.Valid(lines.Bytes()) {
			return nil, fault.Invalid.Errorf("line %d is not UTF-8; save the text in that encoding", n)
		}
		text.addLine(&tokenizer, lines.Text())
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fault.TooLarge.Errorf("a line is longer than %s; break it up", humanize.IBytes(maxLine))
	}
	return text, lines.Err()
}

func (t Text) addLine(tokenizer *token.Tokenizer, line string) {
	// In A Title, Capitals Mark No Names.
	capitalsMarkNames := strings.ContainsFunc(line, unicode.IsUpper) && hasLowerCaseWord(line)
	startsSentence := true
	for field := range strings.FieldsSeq(line) {
		typed := strings.TrimFunc(field, isNotLetter)
		isName := capitalsMarkNames && !startsSentence && isCapitalised(typed)
		for counted := range token.In(tokenizer.Line(tokenizer.Rewrite([]byte(field)))) {
			use := t[string(counted)]
			if use.Count == 0 {
				use.Typed = spellingOf(string(counted), typed)
			}
			use.Count++
			if isName {
				use.Names++
			}
			t[string(counted)] = use
		}
		startsSentence = strings.ContainsAny(field[len(field)-1:], ".!?:")
	}
}

// spellingOf returns what was typed, if that is the one word that gave the token.
func spellingOf(counted, typed string) string {
	if !isWord(counted) || strings.ContainsFunc(typed, isNotLetter) {
		return counted
	}
	return strings.ToLower(strings.Clone(typed))
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

// isWord tells words from signs, numbers, emojis and placeholders.
func isWord(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return unicode.IsLetter(first)
}

// isCapitalised is true of "Lima", and not of "LIMA", which may be shouted.
func isCapitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && strings.ContainsFunc(word, unicode.IsLower)
}

func hasLowerCaseWord(line string) bool {
	for field := range strings.FieldsSeq(line) {
		if first, _ := utf8.DecodeRuneInString(field); unicode.IsLower(first) {
			return true
		}
	}
	return false
}

// A textWord is one of the different words of a text.
type textWord struct {
	token, typed string
	occurrences  float64 // in a passage
	weight       float64 // at most 1
}

// passage is the length, in words, within which repeating a word adds nothing.
const passage = 500

// words lists the words that can tell a dialect. Names are left out, since they
// tell what a text is about. A word counts once however often it is repeated,
// and in full only if it comes once a passage, so no text weighs more than one passage.
func (t Text) words() []textWord {
	var words []textWord
	var length float64
	for _, token := range slices.Sorted(maps.Keys(t)) {
		use := t[token]
		// A word that is mostly a name is one where it starts a sentence too.
		if isWord(token) && 2*use.Names < use.Count {
			words = append(words, textWord{token: token, typed: use.Typed, occurrences: float64(use.Count)})
			length += float64(use.Count)
		}
	}
	passages := max(1, length/passage)
	for i := range words {
		words[i].occurrences /= passages
		words[i].weight = min(1, words[i].occurrences)
	}
	return words
}
