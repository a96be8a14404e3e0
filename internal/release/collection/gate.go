package collection

import (
	"encoding/json"
	"fmt"
)

// A Gate says how far a new file may fall from the one that it replaces. Each
// threshold is from 0 to 1; the methods give the default for one left out.
type Gate struct {
	MaxWordsLost      *float64 `yaml:"max_words_lost,omitempty" json:"max_words_lost,omitempty"`
	MinNeighboursKept *float64 `yaml:"min_neighbours_kept,omitempty" json:"min_neighbours_kept,omitempty"`
	MaxMetricFall     *float64 `yaml:"max_metric_fall,omitempty" json:"max_metric_fall,omitempty"`
	MaxRowsLost       *float64 `yaml:"max_rows_lost,omitempty" json:"max_rows_lost,omitempty"`
}

// WithGate returns a copy of the definition that has other thresholds.
func (c *Collection) WithGate(gate Gate) (*Collection, error) {
	recorded, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	changed := new(Collection)
	if err := json.Unmarshal(recorded, changed); err != nil {
		return nil, err
	}
	changed.Gate = gate
	return changed, nil
}

// WordsLost returns the largest share of the old words that may be gone.
func (g Gate) WordsLost() float64 { return or(g.MaxWordsLost, 0.1) }

// NeighboursKept returns the smallest share of their neighbours that frequent words must keep.
func (g Gate) NeighboursKept() float64 { return or(g.MinNeighboursKept, 0.3) }

// MetricFall returns how much worse a card's metric may be, as a share of its old value.
func (g Gate) MetricFall() float64 { return or(g.MaxMetricFall, 0.02) }

// RowsLost returns how many fewer rows a table may have, as a share of those that it had.
func (g Gate) RowsLost() float64 { return or(g.MaxRowsLost, 0.05) }

func or(threshold *float64, otherwise float64) float64 {
	if threshold == nil {
		return otherwise
	}
	return *threshold
}

func (g Gate) validate() error {
	for _, threshold := range []float64{g.WordsLost(), g.NeighboursKept(), g.MetricFall(), g.RowsLost()} {
		if !(0 <= threshold && threshold <= 1) {
			return fmt.Errorf("gate: %v is not a share from 0 to 1; write 5%% as 0.05", threshold)
		}
	}
	return nil
}
