package release

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/base/words"
)

// Summary gives the main facts in a line.
func (f Facts) Summary() string {
	var parts []string
	for _, fact := range []struct {
		n    int64
		noun string
	}{
		{f.IDs, "id"}, {f.Sentences, "sentence"}, {f.Words, "word"}, {f.Documents, "document"},
		{int64(f.Dim), "dimension"}, {f.Parameters, "parameter"},
	} {
		if fact.n > 0 {
			parts = append(parts, words.Count(fact.n, fact.noun))
		}
	}
	for _, m := range f.Metrics {
		parts = append(parts, fmt.Sprintf("%s %g", words.Line(m.Type), m.Value))
	}
	return strings.Join(parts, ", ")
}

// A Fact is one of an artifact's facts, named as in a manifest.
type Fact struct {
	Name   string
	Number *int64 // nil unless it is a whole number
	Text   string
}

// List returns the facts but the metrics, the plain ones first, by name.
func (f Facts) List() (facts []Fact) {
	for _, change := range diffFacts(Facts{}, f) {
		fact := Fact{Name: change.Name, Text: strings.NewReplacer(`"`, "", "[", "", "]", "", ",", ", ").Replace(string(change.New))}
		if n, err := strconv.ParseInt(string(change.New), 10, 64); err == nil {
			fact.Number = &n
		}
		facts = append(facts, fact)
	}
	slices.SortStableFunc(facts, func(a, b Fact) int { return strings.Count(a.Name, ".") - strings.Count(b.Name, ".") })
	return facts
}
