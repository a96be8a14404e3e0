package card

import (
	"fmt"
	"strings"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a model card, which describes the artifacts whose path has the same stem.
const Name collection.Format = "card"

// Format is its entry in the table of formats.
var Format = &check.Format{
	Name:    Name,
	Version: 3,
	Rules:   append([]*check.Rule{ruleMetricFell, ruleMetricGone, ruleStale}, cardRules[:]...),
	Inspect: inspectCard,
	Gate:    gateMetrics,
	Stale:   ruleStale,
	Sniff:   sniff,
	Summary: summarize,
}

func sniff(name string, _ []byte) bool {
	return strings.HasSuffix(name, ".card.md") || name == "readme.md"
}

// Facts are those of a model card.
type Facts struct {
	License  string           `json:"license,omitempty"`
	Language []string         `json:"language,omitempty"`
	Metrics  []release.Metric `json:"metrics,omitempty"`
}

func summarize(facts release.Facts) []string {
	var phrases []string
	for _, m := range facts.Metrics() {
		phrases = append(phrases, fmt.Sprintf("%s %g", words.Line(m.Type), m.Value))
	}
	return phrases
}
