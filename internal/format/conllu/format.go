package conllu

import (
	"slices"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a treebank.
const Name collection.Format = "conllu"

// Format is its entry in the table of formats.
var Format = &check.Format{
	Name:       Name,
	Version:    1,
	Rules:      append([]*check.Rule{ruleCoNLLUUnreadable}, conlluRules[:]...),
	Inspect:    inspectCoNLLU,
	Gzip:       true,
	Sniff:      check.HasSuffix(".conllu"),
	MediaTypes: map[string]string{".conllu": "text/plain; charset=utf-8"},
	Summary:    summarize,
}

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
