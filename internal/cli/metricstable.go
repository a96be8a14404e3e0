package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

func (a *app) metricsTableCommand() *cobra.Command {
	var baseline string
	cmd := a.tableOf("metrics", "Compare the metrics that the model cards declare", func(ctx context.Context, source view) (tabular, error) {
		cards, err := check.WithFacts(ctx, source, card.Name)
		if err != nil {
			return nil, err
		}
		cards = slices.DeleteFunc(cards, func(card release.Artifact) bool {
			if published, ok := source.(check.Published); ok && release.IsStale(published.Recorded().Findings, card.Path) {
				a.say("warning: %s is left out, since it describes an earlier model", card.Path)
				return true
			}
			if len(card.Facts.Metrics()) == 0 {
				a.say("warning: %s gives no metrics", card.Path)
			}
			return len(card.Facts.Metrics()) == 0
		})
		folders, err := modelsWithMetrics(ctx, source)
		if err != nil {
			return nil, err
		}
		cards = append(cards, folders...)
		if len(cards) == 0 {
			return nil, fault.NotFound.Errorf("no card gives a metric; list results under model-index in a card's front matter")
		}
		return render.MetricsOf(source.Collection(), cards, baseline)
	})
	cmd.Example += "\n  acervo table metrics latest --baseline ALL"
	cmd.Flags().StringVar(&baseline, "baseline", "", "compare with the region or the model-index entry of this `NAME` (default: each card's first baseline)")
	return cmd
}

// modelsWithMetrics lists the models of many files that hold their own cards.
func modelsWithMetrics(ctx context.Context, source view) (models []release.Artifact, _ error) {
	for _, format := range source.Formats() {
		if !format.Mixed {
			continue
		}
		files, err := check.WithFacts(ctx, source, format.Name)
		if err != nil {
			return nil, err
		}
		if published, ok := source.(check.Published); ok {
			files = slices.DeleteFunc(files, func(a release.Artifact) bool { return release.IsStale(published.Recorded().Findings, a.Path) })
		}
		for _, filling := range source.Formats().Fillings(source.Collection(), files) {
			if len(filling.Facts.Metrics()) > 0 {
				models = append(models, filling.Artifact)
			}
		}
	}
	return models, nil
}
