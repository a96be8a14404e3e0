package card

import (
	"context"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	cardRules = [...]*check.Rule{
		NotText: check.ErrorRule("card/unreadable", "The card is not UTF-8, or is past the limits: 1 MiB in all, and about 70 kB for a paragraph or table.",
			"save it as UTF-8, with long data in files of its own"),
		NoFrontMatter: check.WarningRule("card/no-front-matter", "The card does not start with YAML between two lines of three dashes.",
			"add one that gives license and language"),
		BadFrontMatter: check.ErrorRule("card/front-matter", "The front matter is unclosed, is not a YAML mapping, repeats a key, or has a known key of the wrong type.",
			"correct the YAML"),
		BadLicense: check.WarningRule("card/license", "The card gives no licence, or one that Hugging Face does not know.",
			"give an id such as mit or cc-by-4.0, or other with license_name and license_link"),
		BadLanguage: check.WarningRule("card/language", "The card gives no language, one that is not an ISO 639 code, or none of the collection's.",
			"give the model's language by its ISO 639 code"),
		BadModelIndex: check.ErrorRule("card/model-index", "An entry of model-index lacks a required key, or a metric's value is not one plain number.",
			"give each result task.type, dataset.type, dataset.name, and metrics with a type and a value such as 0.91"),
		Placeholder: check.WarningRule("card/placeholder", "The card still holds TBF, TODO, [More Information Needed] or the like.",
			"write what belongs there, or remove it"),
		EmptySection: check.WarningRule("card/empty-section", "A heading has nothing under it, or the card has no text.", "fill it in, or remove it"),
		Disagreement: check.ErrorRule("card/metric-mismatch", "A metric in the text differs from the front matter by more than rounding.",
			"correct the one that is stale, or add this result to model-index"),
	}
	ruleMetricFell = check.ErrorRule("gate/metric", "A metric is worse than in the card being replaced, by more than the gate's max_metric_fall.",
		"find out why the model got worse, or waive this with the reason")
	ruleStale = check.WarningRule(release.StaleCard, "A card with metrics stayed the same while the model that it describes changed, so the release gives no metrics for that model.",
		"measure the new model, and publish its card")
	ruleMetricGone = check.WarningRule("gate/metric-dropped", "A metric of the card being replaced is no longer given, so the gate cannot compare it.",
		"report it again, with the same task, dataset and type")
)

func inspectCard(f *check.File) {
	flag := func(flaw Flaw) { f.Add(cardRules[flaw.Kind], int64(flaw.Line), "%s", flaw.Message) }
	data, _ := io.ReadAll(io.LimitReader(f.Reader, MaxSize+1))
	c, err := Parse(data)
	if flaw, ok := errors.AsType[*Flaw](err); ok {
		flag(*flaw)
		return
	}
	for _, flaw := range c.Flaws {
		flag(flaw)
	}
	if line, ok := c.Speaks(f.Language); !ok {
		f.Add(cardRules[BadLanguage], int64(line), "the card's language is %.80s, but the collection's is %s",
			strings.Join(c.Language, ", "), strings.Join(f.Language, ", "))
	}
	f.Facts = Facts{License: c.License, Language: c.Language, Metrics: c.Metrics}
}

func gateMetrics(ctx context.Context, limits collection.Gate, old, replacement *check.Item) error {
	before, err := old.Inspection(ctx)
	if err != nil {
		return err
	}
	after, err := replacement.Inspection(ctx)
	if err != nil {
		return err
	}
	CompareMetrics(&replacement.Report, limits, before.Facts, after.Facts)
	return nil
}

// CompareMetrics reports the metrics that got worse, or that are no longer given.
func CompareMetrics(report *check.Report, limits collection.Gate, before, after release.Facts) {
	own := after.MetricsOf("")
	for _, was := range before.MetricsOf("") {
		now, ok := was.Counterpart(own)
		if !ok {
			report.Add(ruleMetricGone, 0, "it no longer gives %s, which was %v", was.Label(), was.Value)
			continue
		}
		// The margin keeps a fall of exactly the limit from failing on its last bit.
		if fall := was.Gain(now); fall > math.Abs(was.Value)*(limits.MetricFall()+1e-9) {
			report.Add(ruleMetricFell, 0, "%s went from %v to %v, which is worse by more than the %.3g%% allowed",
				was.Label(), was.Value, now.Value, 100*limits.MetricFall())
		}
	}
}
