package check

import (
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
)

// WithoutDoubts leaves out the findings which say only that a guarded file was not
// read whole, or that a part was not proved harmless, under a rule whose ID ends in "/unproven".
func WithoutDoubts(findings []release.Finding) []release.Finding {
	return slices.DeleteFunc(WithoutUnread(findings), func(f release.Finding) bool { return strings.HasSuffix(f.Rule, "/unproven") })
}
