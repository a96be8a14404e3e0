package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

func (a *app) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore --from URL",
		Short: "Rebuild a daemon from a mirror, and take the mirror over",
		Long: "Rebuild an empty daemon from a mirror, with the same releases, signatures, aliases, yanks and withdrawals.\n" +
			"A daemon that has part of the collection gains the rest. It then takes over the mirrors from the catalog that was lost.\n" +
			"Import the backed-up signing key first, so that researchers' pinned keys go on working. Run it again to resume.\n" +
			"A folder's or bucket's collections are all restored, unless --collection names one.",
		Example: "  acervo key import backup/signing.key\n  acervo restore --from s3://models/public\n" +
			"  acervo restore --from hf://ingeotec/regional-spanish --from /mnt/nas/models",
		Args: takes(0, 0),
	}
	request := client.Restoration{Say: a.say}
	from := cmd.Flags().StringArray("from", nil, "the mirror's root: a folder, or an s3, hf, https or file `URL`; repeat it for mirrors to fall back on")
	keyFlag(cmd, &request.Key)
	format := formatFlag(cmd, "text", "json")
	_ = cmd.MarkFlagRequired("from")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		daemon, name, err := a.remote(ctx)
		if err != nil {
			return err
		}
		names := []string{name}
		if !a.named {
			names = a.collectionsAt(ctx, *from, name)
		}
		var results []*client.Restored
		for _, request.Collection = range names {
			if request.Origins, err = parseOrigins(*from, request.Collection); err != nil {
				return err
			}
			request.Display = progress.New(a.stderr)
			result, err := daemon.Restore(ctx, request)
			request.Display.Close()
			if err != nil {
				return err
			}
			results = append(results, result)
			if *format == "text" {
				a.printRestored(result)
			}
			a.warnOfForbidden(result)
		}
		if last := results[len(results)-1]; !last.PinsHold {
			a.say("warning: the old signing key was not imported, so the daemon signs with a new one, %s.\n"+
				"The old releases still verify, but whoever pinned the old key is refused until they pass the new one with --key.\n"+
				"If you find the old signing.key, `acervo key import` it, and their pins work again.", last.Key)
		}
		return a.report(*format, results, func() {})
	}
	return cmd
}

// collectionsAt lists the mirrors' collections, or else falls back on one.
func (a *app) collectionsAt(ctx context.Context, roots []string, fallback string) (names []string) {
	for _, root := range roots {
		names = append(names, origin.Collections(ctx, root)...)
	}
	if len(names) == 0 {
		a.say("no collections can be listed there, so trying %s; name any other with --collection", fallback)
		return []string{fallback}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a *app) printRestored(r *client.Restored) {
	if r.Already {
		a.printf("%s is restored already", r.Collection)
		return
	}
	a.printf("restored %s: %s, verified; sent %s", r.Collection, words.Count(r.Releases, "release"), bothSizes(r.Sent, r.Transferred))
}

func (a *app) warnOfForbidden(r *client.Restored) {
	if len(r.Forbidden) == 0 {
		return
	}
	a.say("warning: today's rules forbid %s that %s has published:", words.Count(len(r.Forbidden), "file"), r.Collection)
	for _, f := range r.Forbidden {
		a.say("  %s %s [%s]", f.Release, f.Finding.Path, f.Finding.Rule)
	}
	a.say("`acervo check` on a pulled copy says why. To erase one here and on the mirrors: acervo withdraw RELEASE PATH --collection %s --reason TEXT", r.Collection)
}
