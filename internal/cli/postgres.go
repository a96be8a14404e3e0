package cli

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/internal/storage/postgres"
)

func (a *app) postgresCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "postgres PROGRAM [ARG...]",
		Short: "Run pg_dump, pg_restore or psql on the private Postgres",
		Long: "Run one of Postgres's programs, in the version that made the data, on the private Postgres of a data folder.\n" +
			"If the daemon is stopped, its Postgres runs for as long as the program does.",
		Example: "  acervo postgres pg_dump --format custom --file catalog.dump\n" +
			"  acervo postgres --new pg_restore --dbname postgres --no-owner catalog.dump",
		Args: takes(1, many),
	}
	cmd.Flags().SetInterspersed(false) // flags after PROGRAM are its own
	data := dataFlag(cmd)
	fresh := cmd.Flags().Bool("new", false, "make an empty Postgres first, and keep it only if the program succeeds")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		folder, err := data()
		if err != nil {
			return err
		}
		return postgres.Program{Args: args, Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr}.Run(cmd.Context(), folder, *fresh)
	}
	return cmd
}

// dataFlag adds --data to a command.
func dataFlag(cmd *cobra.Command) func() (local.Folder, error) {
	data := cmd.Flags().String("data", string(local.DefaultFolder()), "keep the data in this `DIR` (or set ACERVO_DATA)")
	return func() (local.Folder, error) {
		if *data == "" {
			return "", usageError(cmd, errors.New("--data is empty"))
		}
		dir, err := filepath.Abs(*data)
		return local.Folder(dir), err
	}
}
