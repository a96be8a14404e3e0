package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render"
)

func (a *app) metricsTableCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "metrics SOURCE...",
		Short: "Compare the metrics that the model cards declare",
		Long: "Compare the metrics that the model cards declare. With one folder or release, the regions stand side by side.\n" +
			"With several, oldest first, each has a column, and the gain is that of the last over the first.",
		Example: "  acervo table metrics latest --baseline ALL\n  acervo table metrics v1 v2 ./retrained --format csv",
		Args:    takes(1, many),
	}
	baseline := cmd.Flags().String("baseline", "", "compare with the region or the model-index entry of this `NAME` (default: each card's first baseline)")
	format := tableFormatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if len(names) > 1 && *baseline != "" {
			return usageError(cmd, errors.New("--baseline takes one SOURCE, since several are compared with each other"))
		}
		data, err := a.metricsOf(cmd.Context(), names, *baseline)
		if err != nil {
			return err
		}
		return a.printTable(data, *format)
	}
	return cmd
}

func (a *app) metricsOf(ctx context.Context, names []string, baseline string) (tabular, error) {
	var definition *collection.Collection
	cards := make([][]release.Artifact, len(names))
	for i, name := range names {
		source, err := a.source(ctx, name)
		if err != nil {
			return nil, err
		}
		warning := "warning: "
		if len(names) > 1 {
			warning += name + ": "
		}
		if cards[i], err = a.cardsWithMetrics(ctx, source, warning); err != nil {
			return nil, err
		}
		definition = source.Collection()
	}
	if len(slices.Concat(cards...)) == 0 {
		return nil, fault.NotFound.Errorf("no card gives a metric; list results under model-index in a card's front matter")
	}
	if len(names) == 1 {
		return render.MetricsOf(definition, cards[0], baseline)
	}
	return render.ScoresOf(definition, names, cards), nil
}

// cardsWithMetrics tells of each card that it leaves out, in a line that starts with warning.
func (a *app) cardsWithMetrics(ctx context.Context, source view, warning string) ([]release.Artifact, error) {
	cards, err := check.WithFacts(ctx, source, card.Name)
	if err != nil {
		return nil, err
	}
	cards = slices.DeleteFunc(cards, func(card release.Artifact) bool {
		if published, ok := source.(check.Published); ok && release.IsStale(published.Recorded().Findings, card.Path) {
			a.say("%s%s is left out, since it describes an earlier model", warning, card.Path)
			return true
		}
		if len(card.Facts.Metrics()) == 0 {
			a.say("%s%s gives no metrics", warning, card.Path)
		}
		return len(card.Facts.Metrics()) == 0
	})
	folders, err := modelsWithMetrics(ctx, source)
	return append(cards, folders...), err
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
