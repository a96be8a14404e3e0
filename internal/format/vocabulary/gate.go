package vocabulary

import (
	"context"
	"slices"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// RuleWordsLost is the rule of GateWords.
var RuleWordsLost = check.ErrorRule("gate/words-lost", "A model or vocabulary lacks too many of the words of the one that it replaces.",
	"check the corpus and the tokenizer, or if it is meant, raise gate.max_words_lost in the collection")

// A WordList is what the gate needs to know of a file's words.
type WordList struct {
	Sample bounded.WordSample
	Top    []string // the most frequent first
}

const (
	// Rare words come and go with each sample of a language. So the default limit
	// is multiplied by turnover if the list is about as long as it was, and its
	// first coreWords are still among the most frequent.
	turnover  = 3
	coreWords = 100
)

// GateWords reports a replacement that lacks too many of the words of the file before it.
func GateWords(limits collection.Gate, replacement *check.Item, before, after WordList) {
	lost := before.Sample.ShareNotIn(&after.Sample)
	replacement.Measure("words_lost", lost)

	limit := limits.WordsLost()
	core := before.Top[:min(coreWords, len(before.Top))]
	coreKept := !slices.ContainsFunc(core, func(word string) bool { return !slices.Contains(after.Top, word) })
	lengthKept := float64(after.Sample.Count) >= (1-limit)*float64(before.Sample.Count)
	if limits.MaxWordsLost == nil && coreKept && lengthKept {
		limit *= turnover
	}
	if lost > limit {
		replacement.Add(RuleWordsLost, 0, "it lacks %s of the words of the file that it replaces%s, and the limit is %s",
			check.Percent(lost), bounded.FirstWord(before.Top, " (such as %.40q)", after.Sample.Lacks), check.Percent(limit))
	}
}

func gateVocabulary(ctx context.Context, limits collection.Gate, old, replacement *check.Item) error {
	before, err := check.SketchOf[Sketch](ctx, old)
	if before == nil {
		return err
	}
	after, err := check.SketchOf[Sketch](ctx, replacement)
	if after == nil {
		return err
	}
	GateWords(limits, replacement, before.wordList(), after.wordList())
	return nil
}

func (s *Sketch) wordList() WordList {
	list := WordList{Sample: s.Words}
	for _, w := range s.Top {
		list.Top = append(list.Top, w.Word)
	}
	return list
}
