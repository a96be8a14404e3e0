package vocabulary

import (
	"slices"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a table of tokens with their counts and weights.
const Name collection.Format = "vocabulary"

// Format is its entry in the table of formats.
var Format = table.Format(check.Format{
	Name:    Name,
	Version: 4,
	Rules: []*check.Rule{
		ruleVocabularyRow, ruleRepeatedToken, ruleImpossibleCounts, ruleWeights, ruleRoundedWeights,
		ruleNotTheMerge, RuleWordsLost,
	},
	Inspect: inspectVocabulary,
	Between: checkPooled,
	Gate:    gateVocabulary,
	Sniff:   table.HasColumns("token", "ndocs"),
	Summary: summarize,
	Preview: preview,
	// Words such as "null" and "nan" must stay words.
	Loaders: []check.Loader{{Tool: "pandas", Code: "import pandas as pd\n" + `table = pd.read_csv(%q, sep="\t", keep_default_na=False)`}},
})

// Facts are those of a vocabulary.
type Facts struct {
	Words       int64 `json:"words,omitempty"`
	Occurrences int64 `json:"occurrences,omitempty"`
	Documents   int64 `json:"documents,omitempty"` // derived from the weights
}

func summarize(raw release.Facts) []string {
	facts := release.FactsAs[Facts](raw)
	return slices.Concat(check.Counted(facts.Words, "word"), check.Counted(facts.Documents, "document"))
}

func preview(inspection check.Inspection) (check.Preview, error) {
	sketch, err := check.SketchAs[Sketch](inspection)
	if sketch == nil {
		return check.Preview{}, err
	}
	return check.Preview{Words: sketch.Top}, nil
}
