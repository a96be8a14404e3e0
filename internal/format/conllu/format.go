package conllu

import (
	"slices"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a treebank.
const Name collection.Format = "conllu"

// Format is its entry in the table of formats.
var Format = &check.Format{
	Name:       Name,
	Version:    2,
	Rules:      append([]*check.Rule{ruleCoNLLUUnreadable, ruleSharedSentence}, conlluRules[:]...),
	Inspect:    inspectCoNLLU,
	Between:    splitsAreDisjoint,
	Magic:      func(head []byte) bool { return firstWord().Match(head) },
	Gzip:       true,
	Sniff:      check.HasSuffix(".conllu"),
	MediaTypes: map[string]string{".conllu": "text/plain; charset=utf-8"},
	Summary:    summarize,
}

// firstWord matches any comments and then a line of ten columns for the first word.
var firstWord = lazy.Regexp(`^(#.*\n)*1(-\d+)?(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\n`)

// Facts are those of a treebank.
type Facts struct {
	Words     int64 `json:"words,omitempty"`
	Sentences int64 `json:"sentences,omitempty"`
	Tokens    int64 `json:"tokens,omitempty"`
}

func summarize(raw release.Facts) []string {
	facts := release.FactsAs[Facts](raw)
	return slices.Concat(check.Counted(facts.Sentences, "sentence"), check.Counted(facts.Words, "word"))
}
