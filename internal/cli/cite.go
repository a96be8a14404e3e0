package cli

import (
	"io"

	"github.com/spf13/cobra"
)

func (a *app) citeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cite RELEASE",
		Short:   "Print the citation of a release, and of its paper if it has one",
		Example: "  acervo cite v2 >> references.bib\n  acervo cite latest --format cff > CITATION.cff",
		Args:    takes(1, 1),
	}
	format := formatFlag(cmd, "bibtex", "cff", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		daemon, collection, err := a.remote(cmd.Context())
		if err != nil {
			return err
		}
		entry, err := daemon.Entry(cmd.Context(), collection, args[0])
		if err != nil {
			return err
		}
		a.warnOfYank(entry.Name, entry.Yank)
		citations := map[string]string{}
		for format, file := range map[string]string{"bibtex": "citation.bib", "cff": "CITATION.cff"} {
			if citations[format], err = daemon.About(cmd.Context(), collection, entry.Name, file); err != nil {
				return err
			}
		}
		return a.report(*format, citations, func() { _, _ = io.WriteString(a.stdout, citations[*format]) })
	}
	return cmd
}
