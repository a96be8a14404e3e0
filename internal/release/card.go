package release

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// StaleCard is the rule of a finding on a card whose metrics were measured on
// other bytes than its release holds.
const StaleCard = "card/stale"

// Stem returns what an artifact's path has in common with that of its card.
func Stem(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".card")
}

// IsStale reports whether the findings say that the card at a path is stale.
func IsStale(findings []Finding, path string) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == StaleCard && f.Path == path })
}

// WithoutMetrics returns the facts that still hold of a stale card.
func (f Facts) WithoutMetrics() Facts {
	facts := FactsAs[map[string]json.RawMessage](f)
	delete(facts, "metrics")
	return NewFacts(facts)
}
