// Package transformers checks a folder as save_pretrained writes it: a config, weights
// in one file or in shards with an index, a tokenizer, and a README that is the
// model's card. A PEFT adapter and a sentence-transformers model are such folders too.
//
// It refuses a folder that would not load, or would load with some weights left
// random, and one that runs code when it is loaded. Where an architecture may
// have its own reasons for a misfit, it only warns.
package transformers

import (
	"slices"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/format/pytorch"
	"github.com/ingeotec/acervo/internal/format/safetensors"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a model's folder.
const Name collection.Format = "transformers"

// Format is its entry in the table of formats.
var Format = &check.Format{
	Name: Name,
	// A change in a format that it reads is a change in this one.
	Version: 1 + safetensors.Format.Version + card.Format.Version,
	Rules: slices.Concat(pytorch.Rules, safetensors.Format.Rules, card.Format.Rules, []*check.Rule{
		ruleUnreadable, ruleRemoteCode, ruleMissing, ruleIndex, ruleConfig, ruleTokenizer, ruleDoubtful, ruleNoTokenizer, ruleLeftover,
	}),
	Inspect:   inspect,
	Between:   checkFolders,
	GateCell:  gate,
	Stale:     card.Format.Stale,
	Card:      cardName,
	Layout:    pytorch.Layout,
	Memory:    memoryFor,
	Mixed:     true,
	MayRepeat: func(place string) bool { return !isWeights(place) },
	Total:     total,
	Summary:   summarize,
	Habits:    check.Habits{Folder: isModelFolder},
	Loaders:   loaders,
	Describe:  describe,
}
