package check

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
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

// Gate compares each cell of source with the one in base that it would replace.
func Gate(ctx context.Context, source, base Source) (Gating, error) {
	gating := Gating{map[string]Measures{}, []release.Finding{}}
	before := predecessors(source, base)
	for _, replacement := range cellsOf(source, true) {
		old := before[replacement.Cell]
		if old == nil || old.format.Name != replacement.format.Name {
			continue
		}
		if err := gateCell(ctx, source.Collection().Gate, old, replacement); err != nil {
			return Gating{}, err
		}
		gating.Findings = append(gating.Findings, replacement.allFindings()...)
		gating.record(replacement.Path, replacement.measures)
		for _, it := range replacement.Files {
			gating.record(it.Path, it.measures)
		}
	}
	return gating, nil
}

func (g Gating) record(path string, measures Measures) {
	if len(measures) > 0 {
		g.Measures[path] = append(g.Measures[path], measures...)
	}
}

func gateCell(ctx context.Context, limits collection.Gate, old, replacement *Cell) error {
	format := replacement.format
	if format.Gate != nil {
		for _, it := range replacement.Files {
			was := old.counterpart(it, replacement)
			if was == nil || was.Digest == it.Digest {
				continue
			}
			if err := format.Gate(ctx, limits, was, it); err != nil {
				return err
			}
		}
	}
	if format.GateCell == nil {
		return nil
	}
	if same, err := sameFiles(ctx, old, replacement); same || err != nil {
		return err
	}
	return format.GateCell(ctx, limits, old, replacement)
}
