package cli

import (
	"strconv"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/collection"
)

func (a *app) collectionCommand() *cobra.Command {
	list := listCommand(a, "list", "List the daemon's collections", "  acervo collection list", (*client.Client).Collections,
		[]string{"NAME", "CELLS", "DEFINITION", "TITLE"}, func(e api.CollectionEntry) []string {
			origin := "added"
			if e.BuiltIn {
				origin = "built in"
			}
			if e.Private {
				origin += ", private"
			}
			return []string{e.Name, strconv.Itoa(e.Cells), origin, words.Line(e.Title)}
		})
	return parent("collection", "Define and list collections", a.collectionInitCommand(), a.collectionAddCommand(),
		a.collectionShowCommand(), a.collectionRemoveCommand(), a.makePublicCommand(), list)
}

func (a *app) collectionAddCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "add FILE",
		Short:   "Register a definition, or replace the one of that name; old releases keep theirs",
		Example: "  acervo collection add dialects.yaml",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			definition, err := collection.Read(args[0], a.formats.Names()...)
			if err != nil {
				return err
			}
			daemon, err := a.daemon(cmd.Context())
			if err != nil {
				return err
			}
			if err := daemon.AddCollection(cmd.Context(), definition); err != nil {
				return err
			}
			a.printf("added %s: %s", definition.Name, words.Count(len(definition.Required()), "required cell"))
			return nil
		},
	}
}

func (a *app) collectionShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show NAME",
		Short:   "Print a collection's current definition, as YAML to edit and add again",
		Example: "  acervo collection show dialects > dialects.yaml",
		Args:    takes(1, 1),
	}
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		daemon, err := a.daemon(cmd.Context())
		if err != nil {
			return err
		}
		definition, err := daemon.Collection(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if *format == "json" {
			return a.printJSON(definition)
		}
		encoder := yaml.NewEncoder(a.stdout)
		encoder.SetIndent(2)
		return encoder.Encode(definition)
	}
	return cmd
}

func (a *app) collectionRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Remove a collection that has no release",
		Example: "  acervo collection remove dialcts",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			daemon, err := a.daemon(cmd.Context())
			if err != nil {
				return err
			}
			if err := daemon.RemoveCollection(cmd.Context(), args[0]); err != nil {
				return err
			}
			a.printf("removed %s", args[0])
			return nil
		},
	}
}
