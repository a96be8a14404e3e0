package keras

import (
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/tensor"
	"github.com/ingeotec/acervo/internal/format/wordpiece"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a Keras 2 model in HDF5.
const Name collection.Format = "keras"

// Format is its entry in the table of formats.
var Format = &check.Format{
	Name:    Name,
	Version: 1,
	Rules: []*check.Rule{
		ruleHDF5Truncated, ruleHDF5Corrupt, ruleHDF5External, ruleHDF5Odd, ruleKerasMissing,
		ruleKerasNaN, ruleKerasLambda, ruleKerasOp, ruleKerasShape, ruleKerasZero,
		ruleKerasOptimizer, ruleKerasUnlisted, ruleBILMAName, ruleBILMAVocabulary, ruleBILMANoSpareRow,
		ruleBILMAAlone,
		tensor.RuleParameters, wordpiece.RuleSpecialTokens,
	},
	Inspect:    inspectKeras,
	Between:    fitVocabulary,
	Gate:       tensor.GateParameters,
	Magic:      startsAsHDF5,
	Layout:     layOut,
	Sniff:      check.HasSuffix(".h5"),
	MediaTypes: map[string]string{".h5": "application/x-hdf5"},
	Summary:    summarize,
	Describe:   describe,
	Loaders:    []check.Loader{{Tool: "h5py", Code: "import h5py\nweights = h5py.File(%q)"}},
}
