package check

import (
	"context"
	"math"
	"strconv"

	"github.com/ingeotec/acervo/internal/release"
)

// A Gating is what the gate made of some artifacts.
type Gating struct {
	Measures map[string]Measures `json:"measures"` // by path, where there are any
	Findings []release.Finding   `json:"findings"`
}

// Measures say how far a model or a vocabulary is from the one that it replaces.
type Measures struct {
	// WordsLost is the share of the old words that are gone.
	WordsLost *float64 `json:"words_lost,omitempty"`
	// NeighboursKept is 1 if frequent words have the neighbours that they had,
	// and 0 if they have no more of them than luck would give.
	NeighboursKept *float64 `json:"neighbours_kept,omitempty"`
}

// Details gives each measure as a phrase.
func (m Measures) Details() (phrases []string) {
	if m.WordsLost != nil {
		phrases = append(phrases, "words lost "+percent(*m.WordsLost))
	}
	if m.NeighboursKept != nil {
		phrases = append(phrases, "neighbours kept "+percent(*m.NeighboursKept))
	}
	return phrases
}

func percent(share float64) string {
	return strconv.FormatFloat(math.Round(1000*share)/10, 'f', -1, 64) + "%"
}

// Gate compares each artifact of source with the one in base that it would replace.
func Gate(ctx context.Context, source, base Source) (Gating, error) {
	gating := Gating{map[string]Measures{}, []release.Finding{}}
	before := release.ByCell(base.Artifacts())
	for _, replacement := range itemsOf(source, source.Artifacts(), true) {
		a, ok := before[replacement.Cell]
		gate := checkerFor(replacement.format).gate
		if !ok || gate == nil || a.Digest == replacement.Digest || base.Collection().FormatOf(a.Cell) != replacement.format {
			continue
		}
		old := &item{Artifact: a, format: replacement.format, source: base}
		if err := gate(ctx, source.Collection().Gate, old, replacement); err != nil {
			return Gating{}, err
		}
		gating.Findings = append(gating.Findings, replacement.findings(replacement.Path)...)
		if replacement.measures != (Measures{}) {
			gating.Measures[replacement.Path] = replacement.measures
		}
	}
	return gating, nil
}
