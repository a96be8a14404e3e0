package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/vocabulary"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/render"
)

func (a *app) tableCommand() *cobra.Command {
	return parent("table", "Print a table of a folder or release",
		a.resourcesTableCommand(),
		a.corpusTableCommand(),
		a.verdictsTableCommand(),
		a.metricsTableCommand(),
	)
}

// tabular is a table's data: as JSON it is printed as it stands.
type tabular interface{ Table() render.Table }

// tableOf makes the subcommand that prints one table of a SOURCE.
func (a *app) tableOf(name, short string, build func(context.Context, view) (tabular, error)) *cobra.Command {
	cmd := &cobra.Command{
		Use:     name + " SOURCE",
		Short:   short,
		Example: "  acervo table " + name + " latest --format csv",
		Args:    takes(1, 1),
	}
	format := tableFormatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, err := a.source(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		data, err := build(cmd.Context(), source)
		if err != nil {
			return err
		}
		return a.printTable(data, *format)
	}
	return cmd
}

func tableFormatFlag(cmd *cobra.Command) *string {
	return formatFlag(cmd, "markdown", "csv", "json", "latex")
}

func (a *app) printTable(data tabular, format string) error {
	if format == "json" {
		return a.printJSON(data)
	}
	return data.Table().Write(a.stdout, format)
}

func (a *app) resourcesTableCommand() *cobra.Command {
	return a.tableOf("resources", "List every region's files, as links", func(_ context.Context, source view) (tabular, error) {
		return render.ResourcesOf(source.Collection(), source.list().Artifacts, source.link), nil
	})
}

func (a *app) corpusTableCommand() *cobra.Command {
	return a.tableOf("corpus", "Count every region's users, tweets and tokens", func(ctx context.Context, source view) (tabular, error) {
		vocabularies, err := check.WithFacts(ctx, source, vocabulary.Name)
		if err != nil {
			return nil, err
		}
		stats, err := corpusstats.Of(ctx, source)
		if err != nil {
			return nil, err
		}
		if stats == nil && len(vocabularies) == 0 {
			return nil, fault.NotFound.Errorf("there is no corpus.json and no vocabulary to take figures from; `acervo corpus build` writes both")
		}
		for _, v := range vocabularies {
			facts := release.FactsAs[vocabulary.Facts](v.Facts)
			if facts.Documents == 0 {
				a.say("warning: %s gives no figures; `acervo check` says why", v.Path)
			}
			figures, _ := stats.Region(v.Region)
			if problem := corpusstats.Disagreement(v.Region, figures, facts); problem != "" {
				a.say("warning: %s", problem)
			}
		}
		table := render.CorpusOf(source.Collection(), vocabularies, stats)
		if keeper := source.verdicts(); keeper != nil {
			verdicts, err := keeper.Verdicts(ctx)
			if err != nil {
				return nil, err
			}
			table.SetVerdicts(verdicts)
		}
		return table, nil
	})
}

func (a *app) verdictsTableCommand() *cobra.Command {
	cmd := a.tableOf("verdicts", "List what `reproduce --record` found of each region", func(ctx context.Context, source view) (tabular, error) {
		keeper := source.verdicts()
		if keeper == nil {
			return nil, fault.Invalid.Errorf("verdicts are recorded on a release, and this is a folder; `acervo reproduce` judges a folder")
		}
		verdicts, err := keeper.Verdicts(ctx)
		return render.Verdicts(verdicts), err
	})
	cmd.Use = "verdicts RELEASE"
	return cmd
}
