package fasttext

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// The formats of fastText's files. A variant whose name is a number promises that dimension.
const (
	BinName collection.Format = "fasttext-bin"
	VecName collection.Format = "fasttext-vec"
)

// BinFormat is the entry of .bin files in the table of formats.
var BinFormat = &check.Format{
	Name:    BinName,
	Version: 2,
	Rules: slices.Concat(sharedRules, []*check.Rule{
		ruleBinRepeated, ruleBinEmptyWord, ruleBinTrailing, ruleBinCounts, ruleBinOneLine, ruleBinUntrained,
	}),
	Inspect:  inspectBin,
	Between:  embeddingsAgree, // which sees to the .vec files too
	Gate:     gateEmbedding,
	Magic:    startsAsBin,
	Layout:   layOutBin,
	Sniff:    func(name string, head []byte) bool { return strings.HasSuffix(name, ".bin") && startsAsBin(head) },
	Habits:   check.Habits{Dimensions: true},
	Summary:  summarize,
	Describe: describeBin,
	Loaders: []check.Loader{
		{Tool: "fastText", Code: "import fasttext\nmodel = fasttext.load_model(%q)"},
		{Tool: "gensim", Code: "from gensim.models.fasttext import load_facebook_vectors\nvectors = load_facebook_vectors(%q)"},
	},
}

// VecFormat is the entry of .vec files.
var VecFormat = &check.Format{
	Name:    VecName,
	Version: 2,
	Rules: slices.Concat(sharedRules, []*check.Rule{
		ruleVecWidth, ruleVecNumber, ruleVecAbsurd, ruleVecRepeated, ruleVecZero, ruleVecWindows,
		ruleVecNoHeader, ruleVecPadded, ruleVecBlank, ruleVecUnended,
	}),
	Inspect:  inspectVec,
	Gate:     gateEmbedding,
	Magic:    startsAsVec,
	Layout:   layOutVec,
	Sniff:    check.HasSuffix(".vec"),
	Habits:   check.Habits{Dimensions: true},
	Summary:  summarize,
	Describe: describeVec,
	Loaders: []check.Loader{
		{Tool: "gensim", Code: "from gensim.models import KeyedVectors\nvectors = KeyedVectors.load_word2vec_format(%q)"},
	},
}

var sharedRules = []*check.Rule{
	ruleModelCut, ruleModelMalformed, ruleModelDim, ruleModelNotFinite, ruleModelCollapsed,
	ruleModelEncoding, ruleVecWords, ruleVecVectors, ruleVecOutput, ruleVecOrder,
	ruleModelWords, ruleModelRegion, ruleNeighboursLost, ruleSpreadLost, ruleNotCompared,
	vocabulary.RuleWordsLost,
}

// startsAsVec looks for a header and a first row that fits it.
func startsAsVec(head []byte) bool {
	if !vecHeader().Match(head) {
		return false // spares other files the reader's buffer
	}
	r, err := NewVecReader(bytes.NewReader(head))
	if err != nil {
		return false
	}
	row, err := r.Next()
	if err != nil {
		return false
	}
	_, err = row.Vector()
	return err == nil
}

func startsAsBin(head []byte) bool {
	if startsAsBinOf2016(head) {
		return true
	}
	if !bytes.HasPrefix(head, []byte(magic)) {
		return false
	}
	var h Header
	_, err := binary.Decode(head, binary.LittleEndian, &h)
	return err == nil && h.validate(math.MaxInt64) == nil
}
