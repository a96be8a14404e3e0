package cli

import (
	"slices"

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
		Short:   "List the artifacts of a release or folder, with their facts",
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
	for _, artifact := range list.Artifacts {
		facts := a.formats.Of(c, artifact.Cell).SummaryLine(artifact.Facts)
		if slices.Contains(list.Withdrawn, artifact.Path) {
			facts = "withdrawn"
		}
		rows = append(rows, []string{artifact.Path, words.Bytes(artifact.Size), artifact.Digest.Short(), facts})
	}
	a.printColumns(rows)
	a.say("%s, %s; %s missing", words.Count(len(list.Artifacts), "file"),
		words.Bytes(release.TotalSize(list.Artifacts)), words.Count(len(list.Missing), "cell"))
}
