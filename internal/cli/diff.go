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
		Long: "Show the files that were added, removed or changed from the first SOURCE to the second, how their\n" +
			"facts and metrics moved, and any errors of the gate. The exit status is 0 whatever differs.\n" + whatSourceIs,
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
		before := a.formats.Fillings(old.Collection(), old.Artifacts())
		after := a.formats.Fillings(replacement.Collection(), replacement.Artifacts())
		d := difference{release.Diff(before, after), gating}
		return a.report(*format, d, func() { a.printDifference(d, replacement) })
	}
	return cmd
}

// waiversOf returns the waivers that a release was published with. A folder has none.
func waiversOf(source view) []release.Waiver {
	if published, ok := source.(check.Published); ok {
		return published.Recorded().Waivers
	}
	return nil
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

// rows lists some of the files that differ.
func (d difference) rows(files release.Difference, indent string) (rows [][]string) {
	for _, artifact := range files.Added {
		rows = append(rows, []string{indent + "added", artifact.Path, words.Bytes(artifact.Size)})
	}
	for _, artifact := range files.Removed {
		rows = append(rows, []string{indent + "removed", artifact.Path, words.Bytes(artifact.Size)})
	}
	for _, change := range files.Changed {
		rows = append(rows, []string{indent + "changed", change.New.Path, d.details(change.New.Path, change.Details())})
	}
	return rows
}

// details follows what changed with what the gate measured.
func (d difference) details(path string, changes []string) string {
	return words.Line(strings.Join(slices.Concat(changes, d.Measures[path].Details()), "; "))
}

func (a *app) printDifference(d difference, replacement view) {
	rows := d.rows(d.Lone(), "")
	for _, cell := range d.Cells {
		rows = append(rows, []string{cell.Verb(), cell.Path(), d.details(cell.Path(), cell.Details())})
		rows = append(rows, d.rows(cell.Files, "  ")...)
	}
	a.printColumns(rows)
	for _, finding := range check.Waive(d.Findings, waiversOf(replacement)).Findings {
		a.printf("%s", finding)
		if finding.Waived != "" {
			a.printf("  %s waived it: %s", replacement.releaseName(), words.Line(finding.Waived))
		}
	}
	a.printf("%s", d.Difference)
}
