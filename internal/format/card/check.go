package check

import (
	"context"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	cardRules = [...]*Rule{
		card.NotText: errorRule("card/unreadable", "The card is not UTF-8, or is past the limits: 1 MiB in all, and about 70 kB for a paragraph or table.",
			"save it as UTF-8, with long data in files of its own"),
		card.NoFrontMatter: warningRule("card/no-front-matter", "The card does not start with YAML between two lines of three dashes.",
			"add one that gives license and language"),
		card.BadFrontMatter: errorRule("card/front-matter", "The front matter is unclosed, is not a YAML mapping, repeats a key, or has a known key of the wrong type.",
			"correct the YAML"),
		card.BadLicense: warningRule("card/license", "The card gives no licence, or one that Hugging Face does not know.",
			"give an id such as mit or cc-by-4.0, or other with license_name and license_link"),
		card.BadLanguage: warningRule("card/language", "The card gives no language, one that is not an ISO 639 code, or none of the collection's.",
			"give the model's language by its ISO 639 code"),
		card.BadModelIndex: errorRule("card/model-index", "An entry of model-index lacks a required key, or a metric's value is not one plain number.",
			"give each result task.type, dataset.type, dataset.name, and metrics with a type and a value such as 0.91"),
		card.Placeholder: warningRule("card/placeholder", "The card still holds TBF, TODO, [More Information Needed] or the like.",
			"write what belongs there, or remove it"),
		card.EmptySection: warningRule("card/empty-section", "A heading has nothing under it, or the card has no text.", "fill it in, or remove it"),
		card.Disagreement: errorRule("card/metric-mismatch", "A metric in the text differs from the front matter by more than rounding.",
			"correct the one that is stale, or add this result to model-index"),
	}
	ruleMetricFell = errorRule("gate/metric", "A metric is worse than in the card being replaced, by more than the gate's max_metric_fall.",
		"find out why the model got worse, or waive this with the reason")
	ruleMetricGone = warningRule("gate/metric-dropped", "A metric of the card being replaced is no longer given, so the gate cannot compare it.",
		"report it again, with the same task, dataset and type")
)

var cardChecker = checker{inspect: inspectCard, gate: gateMetrics}

func inspectCard(f *file) {
	flag := func(flaw card.Flaw) { f.add(cardRules[flaw.Kind], int64(flaw.Line), "%s", flaw.Message) }
	data, _ := io.ReadAll(io.LimitReader(f.r, card.MaxSize+1))
	c, err := card.Parse(data)
	if flaw, ok := errors.AsType[*card.Flaw](err); ok {
		flag(*flaw)
		return
	}
	for _, flaw := range c.Flaws {
		flag(flaw)
	}
	if line, ok := c.Speaks(f.Language); !ok {
		f.add(cardRules[card.BadLanguage], int64(line), "the card's language is %.80s, but the collection's is %s",
			strings.Join(c.Language, ", "), strings.Join(f.Language, ", "))
	}
	f.facts.License, f.facts.Language, f.facts.Metrics = c.License, c.Language, c.Metrics
}

func gateMetrics(ctx context.Context, limits collection.Gate, old, replacement *item) error {
	before, err := old.facts(ctx)
	if err != nil {
		return err
	}
	after, err := replacement.facts(ctx)
	own := after.MetricsOf("")
	for _, was := range before.MetricsOf("") {
		now, ok := was.Counterpart(own)
		if !ok {
			replacement.add(ruleMetricGone, 0, "it no longer gives %s, which was %v", was.Label(), was.Value)
			continue
		}
		// The margin keeps a fall of exactly the limit from failing on its last bit.
		if fall := was.Gain(now); fall > math.Abs(was.Value)*(limits.MetricFall()+1e-9) {
			replacement.add(ruleMetricFell, 0, "%s went from %v to %v, which is worse by more than the %.3g%% allowed",
				was.Label(), was.Value, now.Value, 100*limits.MetricFall())
		}
	}
	return err
}

// Cards lists a source's cards with their facts, and reads no other artifact.
func Cards(ctx context.Context, source Source) ([]release.Artifact, error) {
	cards := release.OfFormat(source, collection.Card)
	for i, it := range itemsOf(source, cards, false) {
		var err error
		if cards[i].Facts, err = it.facts(ctx); err != nil {
			return nil, err
		}
	}
	return cards, nil
}
