package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/registry"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon",
		Long: "Run the daemon. With no settings it listens on loopback, and keeps everything in its data folder:\n" +
			"a private Postgres, the blobs, a copy of the signing key, and the first token in admin.token.",
		Example: "  acervo serve --data /srv/acervo --config acervo.yaml",
		Args:    takes(0, 0),
	}
	data := dataFlag(cmd)
	listen := cmd.Flags().String("listen", "", "listen on `ADDR` (default "+local.DefaultAddress+")")
	config := cmd.Flags().String("config", "", "read settings from this YAML `FILE`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := registry.ReadSettings(*config)
		if err != nil {
			return err
		}
		settings.Listen = cmp.Or(*listen, settings.Listen)
		folder, err := data()
		if err != nil {
			return err
		}
		err = registry.Serve(cmd.Context(), folder, settings, slog.New(slog.NewTextHandler(a.stderr, nil)))
		if errors.Is(err, context.Canceled) {
			return nil // stopped while starting
		}
		return err
	}
	return cmd
}
