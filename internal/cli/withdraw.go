package cli

import (
	"bufio"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
)

func (a *app) withdrawCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "withdraw RELEASE PATH --reason TEXT",
		Short: "Erase a file everywhere, for a legal request",
		Long: "Erase a file from the store and every mirror, for good. It acts on the bytes,\n" +
			"so it first lists every release that holds them, and asks. PATH may also be a cell of shards or a folder,\n" +
			"as `acervo ls` prints it.",
		Example: "  acervo withdraw v1 raw/TN.jsonl --reason 'takedown request of 2 March'",
		Args:    takes(2, 2),
	}
	reason := cmd.Flags().String("reason", "", "the `TEXT` that is shown in the file's place")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	_ = cmd.MarkFlagRequired("reason")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		r, err := a.release(ctx, args[0])
		if err != nil {
			return err
		}
		files, err := r.FilesToWithdraw(args[1], a.say)
		if err != nil {
			return err
		}
		digests := release.Digests(files)
		holders, err := a.client.Holders(ctx, digests)
		if err != nil {
			return err
		}
		for _, d := range digests {
			a.say("these files hold the bytes %s:", d.Short())
			for _, h := range holders[d] {
				a.say("  %s/%s/%s", h.Collection, h.Release, h.Path)
			}
		}
		if !*yes && !a.confirm("Erase them for good?") {
			return fault.Invalid.Errorf("nothing was withdrawn; answer yes, or pass --yes")
		}
		if err := a.client.Withdraw(ctx, digests, *reason); err != nil {
			return err
		}
		for _, file := range files {
			a.printf("withdrew %s from %s", file.Path, words.Count(countReleases(holders[file.Digest]), "release"))
		}
		return a.awaitErasure(ctx, digests)
	}
	return cmd
}

func countReleases(holders []api.Holder) int {
	releases := map[string]bool{}
	for _, h := range holders {
		releases[h.Collection+"/"+h.Release] = true
	}
	return len(releases)
}

func (a *app) confirm(question string) bool {
	a.say("%s [y/N]", question)
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

func (a *app) gcCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Free the space that unfinished publishes took",
		Long: "Remove the blobs of publishes that were started and never finished. It is safe beside a running publish.\n" +
			"Bytes that the catalog has never heard of are counted, and never removed.",
		Example: "  acervo gc --older-than 1h",
		Args:    takes(0, 0),
	}
	idle := span(24 * time.Hour)
	cmd.Flags().Var(&idle, "older-than", "remove only drafts that nobody has touched for this `TIME`")
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		daemon, err := a.daemon(cmd.Context())
		if err != nil {
			return err
		}
		swept, err := daemon.Sweep(cmd.Context(), time.Duration(idle))
		if err != nil {
			return err
		}
		return a.report(*format, swept, func() {
			a.printf("removed %s and %s, %s", words.Count(swept.Drafts, "draft"), words.Count(swept.Blobs, "blob"), words.Bytes(swept.Bytes))
			if swept.UnknownBlobs > 0 {
				a.printf("kept %s that the catalog has never heard of, %s; if it is an old backup, `acervo restore` brings their releases back from a mirror",
					words.Count(swept.UnknownBlobs, "blob"), words.Bytes(swept.UnknownBytes))
			}
		})
	}
	return cmd
}
