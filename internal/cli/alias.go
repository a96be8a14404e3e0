package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
)

func (a *app) aliasCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "alias NAME RELEASE",
		Short: "Point a movable name at a release",
		Long: "Point a movable name at a release that is not yanked. The alias latest moves only to a release that\n" +
			"has every file of the present one and passes the gate against it, unless you give --drop or --waive.",
		Example: "  acervo alias paper v1\n  acervo alias latest v3 --drop models/TN\n  acervo alias paper --delete",
		Args:    takes(1, 2),
	}
	remove := cmd.Flags().Bool("delete", false, "remove the alias")
	var target api.Target
	cmd.Flags().StringArrayVar(&target.Drop, "drop", nil, "let latest lose the files at this `PATH`, folder or pattern")
	waivers := waiveFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if target.Waivers, err = waivers(); err != nil {
			return err
		}
		if *remove == (len(args) == 2) {
			return usageError(cmd, errors.New("give either a release or --delete"))
		}
		daemon, collection, err := a.remote(cmd.Context())
		if err != nil {
			return err
		}
		if *remove {
			if err := daemon.Unalias(cmd.Context(), collection, args[0]); err != nil {
				return err
			}
			a.printf("removed the alias %s", args[0])
			return nil
		}
		target.Release = args[1]
		if err := daemon.Alias(cmd.Context(), collection, args[0], target); err != nil {
			return a.explainGate(err, args[1], "latest stays where it is")
		}
		return a.printAlias(cmd.Context(), collection, args[0])
	}
	return cmd
}

func (a *app) printAlias(ctx context.Context, collection, alias string) error {
	r, err := a.client.Entry(ctx, collection, alias)
	if errors.Is(err, fault.NotFound) {
		a.printf("no release is %s now; `%s` names one", alias, commandFor(collection, "alias", alias, "RELEASE"))
		return nil
	}
	if err == nil {
		a.printf("%s is %s", alias, r.Name)
	}
	return err
}

func (a *app) yankCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "yank RELEASE",
		Short:   "Advise against a release; its links keep working, and it stops being latest",
		Example: "  acervo yank v2 --reason 'the models were trained on the wrong year'",
		Args:    takes(1, 1),
	}
	reason := cmd.Flags().String("reason", "", "the `TEXT` that its users are shown")
	undo := cmd.Flags().Bool("undo", false, "take the yank back")
	cmd.MarkFlagsMutuallyExclusive("reason", "undo")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		daemon, collection, err := a.remote(ctx)
		if err != nil {
			return err
		}
		r, err := daemon.Entry(ctx, collection, args[0])
		if err != nil {
			return err
		}
		if *undo {
			err = daemon.Unyank(ctx, collection, r.Name)
		} else {
			err = daemon.Yank(ctx, collection, r.Name, *reason)
		}
		if err != nil {
			return err
		}
		if *undo {
			a.printf("%s is no longer yanked", r.Name)
		} else {
			a.printf("yanked %s", r.Name)
		}
		return a.printAlias(ctx, collection, release.Latest)
	}
	return cmd
}
