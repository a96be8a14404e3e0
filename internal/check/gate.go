package check

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
)

// A Gating is what the gate made of some artifacts.
type Gating struct {
	Measures map[string]Measures `json:"measures"` // by path, where there are any
	Findings []release.Finding   `json:"findings"`
}

// Measures say how far a file is from the one that it replaces. In JSON they are one object.
type Measures []Measure

// A Measure is a share from 0 to 1, under a key such as "words_lost".
type Measure struct {
	Key   string
	Share float64
}

// MarshalJSON implements json.Marshaler.
func (measures Measures) MarshalJSON() ([]byte, error) {
	var members []string
	for _, m := range measures {
		share, err := json.Marshal(m.Share)
		if err != nil {
			return nil, err
		}
		members = append(members, fmt.Sprintf("%q:%s", m.Key, share))
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// Details gives each measure as a phrase.
func (measures Measures) Details() []string {
	var phrases []string
	for _, m := range measures {
		phrases = append(phrases, strings.ReplaceAll(m.Key, "_", " ")+" "+Percent(m.Share))
	}
	return phrases
}

// Percent spells a share as findings do: 12.5%.
func Percent(share float64) string {
	return strconv.FormatFloat(math.Round(1000*share)/10, 'f', -1, 64) + "%"
}

// Gate compares each artifact of source with the one in base that it would replace.
func Gate(ctx context.Context, source, base Source) (Gating, error) {
	gating := Gating{map[string]Measures{}, []release.Finding{}}
	before := release.ByCell(base.Artifacts())
	for _, replacement := range itemsOf(source, source.Artifacts(), true) {
		a, ok := before[replacement.Cell]
		if !ok || a.Digest == replacement.Digest {
			continue
		}
		format := replacement.format
		if format.Gate == nil || base.Collection().FormatOf(a.Cell) != format.Name {
			continue
		}
		old := &Item{Artifact: a, format: format, source: base}
		if err := format.Gate(ctx, source.Collection().Gate, old, replacement); err != nil {
			return Gating{}, err
		}
		gating.Findings = append(gating.Findings, replacement.findings(replacement.Path)...)
		if len(replacement.measures) > 0 {
			gating.Measures[replacement.Path] = replacement.measures
		}
	}
	return gating, nil
}
