package render

import (
	"cmp"
	"slices"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Scores follow each model's metrics through several releases or folders.
type Scores struct {
	Sources []string   `json:"sources"`
	Rows    []ScoreRow `json:"metrics"`

	regionHeading string
}

// A ScoreRow is one measure of one model. Its card and metric are as the last source that has them gives them.
type ScoreRow struct {
	Card string `json:"card"`
	collection.Cell
	release.Metric
	Values []*float64 `json:"values"`         // by source, on the scale of Value; nil where a source has none
	Gain   *float64   `json:"gain,omitempty"` // of the last source over the first that has a value; above 0 is better
}

// ScoresOf sets side by side the metrics of the named sources' cards.
func ScoresOf(c *collection.Collection, sources []string, cards [][]release.Artifact) Scores {
	s := Scores{Sources: sources, Rows: []ScoreRow{}, regionHeading: cmp.Or(c.RegionHeading, "region")}
	rowsOf := map[collection.Cell][]int{}
	for source, ofSource := range slices.Backward(cards) {
		for _, card := range ofSource {
			metrics := card.Facts.MetricsOf("")
			matched := map[release.Metric]bool{}
			for _, i := range rowsOf[card.Cell] {
				if earlier, ok := s.Rows[i].Counterpart(metrics); ok {
					s.Rows[i].addEarlier(source, earlier)
					matched[earlier] = true
				}
			}
			for _, metric := range metrics {
				if matched[metric] {
					continue
				}
				row := ScoreRow{Card: card.Path, Cell: card.Cell, Metric: metric, Values: make([]*float64, len(sources))}
				row.Values[source] = &metric.Value
				rowsOf[card.Cell] = append(rowsOf[card.Cell], len(s.Rows))
				s.Rows = append(s.Rows, row)
			}
		}
	}
	slices.SortStableFunc(s.Rows, func(a, b ScoreRow) int { return cmp.Compare(a.Card, b.Card) })
	return s
}

func (r *ScoreRow) addEarlier(source int, earlier release.Metric) {
	r.Values[source] = new(tidy(earlier.ScaledAs(r.Metric)))
	if r.Values[len(r.Values)-1] != nil {
		r.Gain = new(tidy(r.Metric.Gain(earlier)))
	}
}

// Table has a column for each source.
func (s Scores) Table() Table {
	t := Table{Columns: []Column{{Heading: s.regionHeading}, {Heading: "card"}, {Heading: "dataset"}, {Heading: "metric"}}}
	for _, heading := range append(slices.Clone(s.Sources), "gain") {
		t.Columns = append(t.Columns, Column{Heading: heading, Right: true})
	}
	for _, r := range s.Rows {
		row := []Entry{Text(r.Region), Text(r.Card), Text(r.Data()), Text(cmp.Or(r.Name, r.Type))}
		for _, value := range r.Values {
			var entry Entry
			if value != nil {
				entry = Text(decimal(*value))
			}
			row = append(row, entry)
		}
		if r.Gain != nil {
			row = append(row, gainEntry(*r.Gain))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
