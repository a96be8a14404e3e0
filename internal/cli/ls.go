package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// listing is what ls reports.
type listing struct {
	Release   string             `json:"release,omitempty"`
	Artifacts []release.Artifact `json:"artifacts"`
	Missing   []collection.Cell  `json:"missing"`
	Withdrawn []string           `json:"withdrawn,omitempty"`
}

func (a *app) lsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ls SOURCE",
		Short:   "List the files of a release or folder, with what each holds",
		Long:    "List the files of a release or folder, with the facts that were read from each.\n" + whatSourceIs,
		Example: "  acervo ls latest",
		Args:    takes(1, 1),
	}
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source, err := a.source(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if err := source.inspect(cmd.Context()); err != nil {
			return err
		}
		list := source.list()
		list.Missing = release.Missing(source.Collection(), list.Artifacts)
		return a.report(*format, list, func() { a.printListing(source.Collection(), list) })
	}
	return cmd
}

func (a *app) printListing(c *collection.Collection, list listing) {
	rows := [][]string{{"PATH", "SIZE", "SHA-256", "FACTS"}}
	withdrawn := map[string]bool{}
	for _, path := range list.Withdrawn {
		withdrawn[path] = true
	}
	for _, filling := range a.formats.Fillings(c, list.Artifacts) {
		format, indent := a.formats.Of(c, filling.Cell), ""
		if filling.Many() {
			summary := words.Count(len(filling.Files), "file") + ", " + format.SummaryLine(filling.Facts)
			rows = append(rows, []string{filling.Path, words.Bytes(filling.Size), "", strings.TrimSuffix(summary, ", ")})
			indent = "  "
		}
		for _, artifact := range filling.Files {
			facts := format.SummaryLine(artifact.Facts)
			if withdrawn[artifact.Path] {
				facts = "withdrawn"
			}
			rows = append(rows, []string{indent + artifact.Path, words.Bytes(artifact.Size), artifact.Digest.Short(), facts})
		}
	}
	a.printColumns(rows)
	summary := words.Count(len(list.Artifacts), "file") + ", " + words.Bytes(release.TotalSize(list.Artifacts))
	if len(list.Missing) > 0 {
		summary += "; " + words.Count(len(list.Missing), "cell") + " missing"
	}
	a.say("%s", summary)
}
