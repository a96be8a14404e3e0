package wordpiece

import (
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a WordPiece vocabulary.
const Name collection.Format = "wordpiece"

// Format is its entry in the table of formats.
var Format = &check.Format{
	Name:    Name,
	Version: 2,
	Rules: []*check.Rule{
		ruleEncoding, ruleToken, RuleSpecialTokens, ruleLineEnds, ruleSpace,
		ruleChanged,
	},
	Inspect: inspectWordPiece,
	Gate:    gateWordPiece,
	Sniff:   sniff,
	Habits:  check.Habits{ServesAll: true},
	Summary: summarize,
}

// Facts are those of a WordPiece vocabulary.
type Facts struct {
	Words int64 `json:"words,omitempty"` // its lines
}

// sniff looks for the two special tokens that BERT's vocabularies and their kin have near the top.
func sniff(name string, head []byte) bool {
	lines := strings.FieldsFunc(string(head), func(r rune) bool { return r == '\r' || r == '\n' })
	return strings.HasSuffix(name, ".txt") && slices.Contains(lines, "[PAD]") && slices.Contains(lines, "[UNK]")
}

func summarize(facts release.Facts) []string {
	return check.Counted(release.FactsAs[Facts](facts).Words, "word")
}
