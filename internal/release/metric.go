package release

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A Metric is a result that a model card declares.
type Metric struct {
	Task    string  `json:"task"`
	Dataset string  `json:"dataset"`
	Config  string  `json:"config,omitempty"` // of the dataset
	Split   string  `json:"split,omitempty"`
	Type    string  `json:"type"`
	Name    string  `json:"name,omitempty"`
	Value   float64 `json:"value"`
	// Baseline names the other model that reached this value. It is empty for
	// the model that the card describes.
	Baseline string `json:"baseline,omitempty"`
}

// Label says what was measured, as in "accuracy on Emoji-15 (test)".
func (m Metric) Label() string { return cmp.Or(m.Name, m.Type) + " on " + m.Data() }

// Data names the dataset with its configuration and split.
func (m Metric) Data() string {
	if part := strings.TrimSpace(m.Config + " " + m.Split); part != "" {
		return m.Dataset + " (" + part + ")"
	}
	return m.Dataset
}

// Same reports whether two metrics measure one thing on the same data, under
// whatever name and for whichever model.
func (m Metric) Same(other Metric) bool {
	return strings.EqualFold(m.Type, other.Type) && strings.EqualFold(m.Task, other.Task) && strings.EqualFold(m.Data(), other.Data())
}

// Counterpart finds the metric among others that is the Same. The name tells
// apart several of one type, such as a macro and a micro F1.
func (m Metric) Counterpart(others []Metric) (Metric, bool) {
	same := slices.DeleteFunc(slices.Clone(others), func(other Metric) bool { return !m.Same(other) })
	for _, other := range same {
		if strings.EqualFold(m.Name, other.Name) || len(same) == 1 && (m.Name == "" || other.Name == "") {
			return other, true
		}
	}
	return Metric{}, false
}

// Gain says how much better m is than other, on m's scale. It is negative if m is worse.
func (m Metric) Gain(other Metric) float64 {
	gain := m.Value - other.ScaledAs(m)
	if m.isOneOf(lowerIsBetter) {
		return -gain
	}
	return gain
}

// ScaledAs returns m's value as a percentage if other is one, and as a
// fraction if other is one. Cards write shares both ways.
func (m Metric) ScaledAs(other Metric) float64 {
	// Nearer after a factor of 100 than before it.
	const apart = 10
	switch {
	case !m.isOneOf(shares):
	case m.Value > 1 && other.Value <= 1 && m.Value > apart*other.Value:
		return m.Value / 100
	case m.Value <= 1 && other.Value > 1 && other.Value > apart*m.Value:
		return m.Value * 100
	}
	return m.Value
}

var (
	lowerIsBetter = strings.Fields(`loss perplexity ppl error errors err wer cer ter der eer fpr fnr mae mse rmse mape smape
		nll entropy bpc bpb brier ece fid distance latency`)
	shares = strings.Fields(`accuracy acc precision recall f1 f fscore auc las uas upos xpos bleu sacrebleu chrf rouge rouge1 rouge2 rougel
		match em map mrr ndcg pearson pearsonr spearman spearmanr correlation wer cer ter der eer rate`)
	metricWord = regexp.MustCompile(`[a-z0-9]+`)
)

func (m Metric) isOneOf(words []string) bool {
	return slices.ContainsFunc(metricWord.FindAllString(strings.ToLower(m.Type), -1), func(word string) bool {
		return slices.Contains(words, word)
	})
}

// metricsKey is the one fact that means the same in every format.
const metricsKey = "metrics"

// Metrics returns the results that an artifact declares, for its own model and for baselines.
func (f Facts) Metrics() []Metric {
	type declared struct {
		Metrics []Metric `json:"metrics"`
	}
	return FactsAs[declared](f).Metrics
}

// MetricsOf returns the metrics of one baseline, or with "" those of the artifact's own model.
func (f Facts) MetricsOf(baseline string) []Metric {
	return slices.DeleteFunc(f.Metrics(), func(m Metric) bool { return !strings.EqualFold(m.Baseline, baseline) })
}
