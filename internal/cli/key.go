package cli

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

func (a *app) keyCommand() *cobra.Command {
	list := listCommand(a, "list", "List the public keys; the last one signs", "  acervo key list", (*client.Client).Keys,
		[]string{"KEY", "SINCE"}, func(k release.Key) []string { return []string{k.Public, k.Since.Format(time.DateTime)} })
	rotate := &cobra.Command{
		Use:     "rotate",
		Short:   "Sign with a fresh key, which the old one endorses",
		Example: "  acervo key rotate",
		Args:    takes(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.useKey(cmd.Context(), "") },
	}
	load := &cobra.Command{
		Use:     "import FILE",
		Short:   "Sign with a key from a backup",
		Example: "  acervo key import backup/signing.key",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := os.ReadFile(args[0])
			if err != nil {
				return fault.Invalid.Errorf("%w", err)
			}
			if _, err := signing.ParseSecret(string(text)); err != nil {
				return fault.Invalid.Errorf("%s: %w", args[0], err)
			}
			return a.useKey(cmd.Context(), string(text))
		},
	}
	return parent("key", "Manage the key that signs releases", list, rotate, load)
}

func (a *app) useKey(ctx context.Context, secret string) error {
	daemon, err := a.daemon(ctx)
	if err != nil {
		return err
	}
	keys, err := daemon.UseKey(ctx, secret)
	if err != nil {
		return err
	}
	a.printf("%s", keys[len(keys)-1].Public)
	a.say("this key signs from now on; back up signing.key from the daemon's data folder")
	return nil
}
