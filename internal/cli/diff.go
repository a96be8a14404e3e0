package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff SOURCE SOURCE",
		Short: "Show what changed from one release or folder to another",
		Long: "Show the artifacts that were added, removed or changed from the first SOURCE to the second, how their\n" +
			"facts and metrics moved, and what the gate makes of that. Differences do not fail it.",
		Example: "  acervo diff v1 v2\n  acervo diff latest ./out --format json",
		Args:    takes(2, 2),
	}
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		sources, err := a.inspectedSources(ctx, args)
		if err != nil {
			return err
		}
		old, replacement := sources[0], sources[1]
		gating, err := check.Gate(ctx, replacement, old)
		if err != nil {
			return err
		}
		d := difference{release.Diff(old.Artifacts(), replacement.Artifacts()), gating}
		return a.report(*format, d, func() { a.printDifference(d) })
	}
	return cmd
}

// inspectedSources opens every source before it spends time on reading any.
func (a *app) inspectedSources(ctx context.Context, names []string) ([]view, error) {
	sources := make([]view, len(names))
	// Releases go first, so that a folder beside one takes the daemon's definition.
	for _, folders := range []bool{false, true} {
		for i, name := range names {
			if info, err := os.Stat(name); folders != (err == nil && info.IsDir()) {
				continue
			}
			var err error
			if sources[i], err = a.source(ctx, name); err != nil {
				return nil, err
			}
		}
	}
	for _, source := range sources {
		if err := source.inspect(ctx); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

type difference struct {
	release.Difference
	check.Gating
}

func (a *app) printDifference(d difference) {
	var rows [][]string
	for _, artifact := range d.Added {
		rows = append(rows, []string{"added", artifact.Path, words.Bytes(artifact.Size)})
	}
	for _, artifact := range d.Removed {
		rows = append(rows, []string{"removed", artifact.Path, words.Bytes(artifact.Size)})
	}
	for _, change := range d.Changed {
		details := slices.Concat(change.Details(), d.Measures[change.New.Path].Details())
		rows = append(rows, []string{"changed", change.New.Path, words.Line(strings.Join(details, "; "))})
	}
	a.printColumns(rows)
	for _, finding := range d.Findings {
		a.printf("%s", finding)
	}
	a.printf("%s", d.Difference)
}
