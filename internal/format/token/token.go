// Package token turns a tweet's text into the tokens that the vocabularies
// count and the models were trained on.
//
// It follows INGEOTEC's scripts of November 2022 and the tokenizer of
// TextSearch.jl 0.13.3, quirks included, because published files depend on
// them. docs/contributing/methods.md lists the rules. To change one is to make a new Pipeline.
package token

import (
	"bytes"
	"iter"
)

// Pipeline is the name under which collections and corpus.json record these rules.
const Pipeline = "regional-spanish/1"

// Split returns the tokens of a raw text.
func Split(text string) []string {
	var t Tokenizer
	tokens := []string{}
	for token := range In(t.Line(t.Rewrite([]byte(text)))) {
		tokens = append(tokens, string(token))
	}
	return tokens
}

// A Tokenizer holds the buffers that make one text after another cheap. Its
// zero value is ready. A result is good until that method is called again.
type Tokenizer struct {
	passes [2][]byte
	linked []byte
	folded []rune
	line   []byte
}

// In yields the tokens of a line, which may have several blanks between two.
func In(line []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for token := range bytes.SplitSeq(line, []byte{' '}) {
			if len(token) > 0 && !yield(token) {
				return
			}
		}
	}
}
