package cli

import (
	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/client/propose"
)

func (a *app) collectionInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init DIR",
		Short:   "Print a definition proposed from a folder's file names",
		Example: "  acervo collection init ./out --name dialects > dialects.yaml\n  acervo check ./out --collection dialects.yaml",
		Args:    takes(1, 1),
	}
	name := cmd.Flags().String("name", "", "the collection's `NAME` (default: the folder's)")
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		p, err := propose.From(a.formats, args[0], *name)
		if err != nil {
			return err
		}
		for _, note := range p.Notes {
			a.say("note: %s", note)
		}
		return a.report(*format, p.Collection, func() { _, _ = a.stdout.Write(p.YAML) })
	}
	return cmd
}
