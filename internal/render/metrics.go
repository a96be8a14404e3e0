package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Metrics are the results that a release's cards declare, with those of one
// model and measure side by side, in the order of the regions.
type Metrics struct {
	Rows []MetricRow `json:"metrics"`

	regionHeading string
}

// A MetricRow is one result of one card's own model. Where it was compared,
// its Baseline names with what.
type MetricRow struct {
	Card string `json:"card"`
	collection.Cell
	release.Metric
	BaselineValue *float64 `json:"baseline_value,omitempty"` // on the scale of Value
	Gain          *float64 `json:"gain,omitempty"`           // above 0 is better, whichever way the metric runs
}

// MetricsOf compares the cards' metrics with a baseline: a model that they list
// in model-index, or else a region. With "", each card's first baseline is taken.
func MetricsOf(c *collection.Collection, cards []release.Artifact, baseline string) (Metrics, error) {
	rivals, err := rivalsFor(c, cards, baseline)
	if err != nil {
		return Metrics{}, err
	}
	m := Metrics{Rows: []MetricRow{}, regionHeading: cmp.Or(c.RegionHeading, "region")}
	least := map[string]release.Metric{}
	for _, card := range cards {
		for _, metric := range card.Facts.MetricsOf("") {
			row := MetricRow{Card: card.Path, Cell: card.Cell, Metric: metric}
			if other, ok := least[row.group()]; !ok || metric.Value < other.Value {
				least[row.group()] = metric
			}
			m.Rows = append(m.Rows, row)
		}
	}
	for i := range m.Rows {
		// Where some cards give fractions and others percentages, all become fractions.
		row := &m.Rows[i]
		row.Value = tidy(row.ScaledAs(least[row.group()]))
		if rival, ok := row.Counterpart(rivals(*row)); ok {
			row.Baseline, row.BaselineValue, row.Gain = rival.Baseline, new(tidy(rival.ScaledAs(row.Metric))), new(tidy(row.Metric.Gain(rival)))
		}
	}
	places := map[string]int{}
	for i, region := range c.Regions {
		places[region.Code] = i
	}
	slices.SortStableFunc(m.Rows, func(a, b MetricRow) int {
		return cmp.Or(cmp.Compare(a.group(), b.group()), cmp.Compare(places[a.Region], places[b.Region]))
	})
	return m, nil
}

// rivalsFor returns what gives the baseline's metrics for a row.
func rivalsFor(c *collection.Collection, cards []release.Artifact, baseline string) (func(MetricRow) []release.Metric, error) {
	byCell := release.ByCell(cards)
	var models, regions []string
	for _, card := range cards {
		for _, m := range card.Facts.Metrics() {
			models, regions = append(models, m.Baseline), append(regions, card.Region)
		}
	}
	switch region, isRegion := c.Region(baseline); {
	case baseline == "":
		return func(row MetricRow) []release.Metric {
			facts := byCell[row.Cell].Facts
			if i := slices.IndexFunc(facts.Metrics(), func(m release.Metric) bool { return m.Baseline != "" && m.Same(row.Metric) }); i >= 0 {
				return facts.MetricsOf(facts.Metrics()[i].Baseline)
			}
			return nil
		}, nil
	case slices.ContainsFunc(models, func(name string) bool { return strings.EqualFold(name, baseline) }):
		return func(row MetricRow) []release.Metric { return byCell[row.Cell].Facts.MetricsOf(baseline) }, nil
	case isRegion && slices.Contains(regions, region.Code):
		return func(row MetricRow) []release.Metric {
			row.Region = region.Code
			metrics := byCell[row.Cell].Facts.MetricsOf("")
			for i := range metrics {
				metrics[i].Baseline = region.Code
			}
			return metrics
		}, nil
	}
	slices.Sort(models)
	slices.Sort(regions)
	names := slices.DeleteFunc(slices.Compact(append(models, regions...)), func(name string) bool { return name == "" })
	return nil, fault.NotFound.Errorf("no card gives metrics for the baseline %q; use one of %s", baseline, strings.Join(names, ", "))
}

// tidy drops the noise that arithmetic leaves in the last digits.
func tidy(x float64) float64 {
	if x == 0 {
		return 0 // not -0
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 10, 64), 64)
	return rounded
}

func (r MetricRow) group() string {
	return strings.ToLower(strings.Join([]string{r.Kind, r.Variant, r.Task, r.Type, r.Name}, "\x00"))
}

// Table parts the groups of rows, and has the baseline's columns only if some row was compared.
func (m Metrics) Table() Table {
	t := Table{Columns: []Column{{Heading: m.regionHeading}, {Heading: "card"}, {Heading: "dataset"}, {Heading: "metric"}, {Heading: "value", Right: true}}}
	if slices.ContainsFunc(m.Rows, func(r MetricRow) bool { return r.Gain != nil }) {
		t.Columns = append(t.Columns, Column{Heading: "baseline"}, Column{Heading: "baseline value", Right: true}, Column{Heading: "gain", Right: true})
	}
	for i, r := range m.Rows {
		if i > 0 && r.group() != m.Rows[i-1].group() {
			t.Rows = append(t.Rows, nil)
		}
		row := []Entry{Text(r.Region), Text(r.Card), Text(r.Data()), Text(cmp.Or(r.Name, r.Type)), Text(decimal(r.Value))}
		if r.Gain != nil {
			row = append(row, Text(r.Baseline), Text(decimal(*r.BaselineValue)), gainEntry(*r.Gain))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// gainEntry shows the sign of a gain, except in CSV.
func gainEntry(gain float64) Entry {
	span := Span{Text: decimal(gain), Exact: decimal(gain)}
	if gain > 0 {
		span.Text = "+" + span.Text
	}
	return Entry{span}
}
