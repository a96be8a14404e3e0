package transformers

import (
	"cmp"
	"path"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/format/pytorch"
	"github.com/ingeotec/acervo/internal/format/safetensors"
)

// inspect reads a file by its place. A pickle is known by its bytes, whatever its name.
func inspect(f *check.File) {
	place := cmp.Or(f.Place, path.Base(f.Path))
	head, _ := f.Reader.Peek(check.HeadSize)
	switch name := path.Base(place); {
	case hasExtension(place, ".safetensors"):
		keepWeights(f, safetensors.Inspect(f))
	case isTrainerState(place):
		pytorch.Inspect(f, trainerNeeds)
		f.Facts = nil // its tensors are not the model's
	case isPickled(place), check.StartsAsPickle(head), pytorch.Starts(head) && !isOtherWeights(place):
		keepWeights(f, pytorch.Inspect(f, pytorch.WeightsNeed))
	case isWeights(place):
		f.Add(check.RuleNotInspected, 0, "only weights in safetensors and in PyTorch's files are read")
	case place == cardName:
		card.Format.Inspect(f)
	case settingsName().MatchString(name):
		inspectSettings(f, place)
	case indexName().MatchString(name):
		inspectIndex(f)
	case name == modulesName:
		inspectModules(f)
	case name == tokenizerName:
		inspectTokenizer(f)
	case name == "vocab.json":
		inspectVocabulary(f)
	case name == "vocab.txt":
		inspectWordList(f)
	}
}
