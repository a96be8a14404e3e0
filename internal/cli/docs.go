package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/render/gitdoc"
	"github.com/ingeotec/acervo/internal/storage/gitrepo"
)

func (a *app) docsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "docs RELEASE --repo PATH|URL",
		Short: "Rewrite the generated blocks of a page in a git repository",
		Long: "Rewrite the generated blocks of a page in a git repository, in one commit.\n\n" +
			"A block stands between <!-- acervo:NAME --> and <!-- /acervo:NAME -->. The names are\n" +
			strings.Join(gitdoc.Blocks(), ", ") + ".\n" +
			"Resources and corpus tables with no markers are adopted. Links to the old addresses\n" +
			"of imported files move too. Nothing else in the page changes.\n\n" +
			"A push finds credentials where git does, unless " + gitrepo.TokenVariable + " or " + gitrepo.KeyVariable + " is set.",
		Example: "  acervo docs latest --repo .\n  acervo docs latest --repo . --check\n" +
			"  acervo docs v2 --repo https://git.example.org/models.git --file docs/README.md --push",
		Args: takes(1, 1),
	}
	var (
		options gitrepo.Options
		update  gitdoc.Update
	)
	format := formatFlag(cmd, "text", "json")
	cmd.Flags().StringVar(&options.Location, "repo", "", "the repository: the `PATH` of a checkout, or a URL")
	cmd.Flags().StringVar(&options.Branch, "branch", "", "the remote's `BRANCH` (default: the checkout's, or the remote's default)")
	cmd.Flags().StringVar(&update.File, "file", "", "the page's `PATH` from --repo (default: README.md or index.md, at the top or in docs)")
	check := cmd.Flags().Bool("check", false, "write nothing; print the difference, and exit 1 if there is one")
	push := cmd.Flags().Bool("push", false, "commit on top of the remote's branch, and push")
	_ = cmd.MarkFlagRequired("repo")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *check && *push {
			return usageError(cmd, errors.New("--check writes nothing, so it cannot go with --push"))
		}
		if options.Cache, err = cacheFolder("git"); err != nil {
			return err
		}
		options.Location, update.File = gitrepo.FromTop(options.Location, update.File)
		if update.Repo, err = gitrepo.Open(options); err != nil {
			return err
		}
		do := update.Commit
		switch {
		case *check:
			do = update.Check
		case *push:
			do = update.Push
		}
		if update.Release, err = a.gitDocRelease(cmd.Context(), args[0]); err != nil {
			return err
		}
		outcome, err := do(cmd.Context())
		if err != nil {
			return err
		}
		for _, warning := range outcome.Warnings {
			a.say("warning: %s", warning)
		}
		if err := a.report(*format, outcome, func() { a.printOutcome(outcome) }); err != nil {
			return err
		}
		if outcome.Diff == "" {
			return nil
		}
		return fault.Rejected.Errorf("%s is stale; run this without --check to update it", outcome.File)
	}
	return cmd
}

func (a *app) gitDocRelease(ctx context.Context, name string) (*gitdoc.Subject, error) {
	daemon, collection, err := a.remote(ctx)
	if err != nil {
		return nil, err
	}
	return daemon.GitDocRelease(ctx, collection, name, a.sayComparing)
}

func (a *app) printOutcome(o gitdoc.Outcome) {
	if o.Diff != "" {
		_, _ = io.WriteString(a.stdout, o.Diff)
		return
	}
	a.printf("%s", o)
	for _, move := range o.Moved {
		a.say("moved the link to %s; it now leads to %s", move.From, move.To)
	}
	if o.Superseded > 0 {
		a.say("it takes the place of %s in this checkout, which `git reflog` still lists", words.Count(o.Superseded, "unpushed commit"))
	}
	if o.Behind != "" {
		a.say("this checkout does not have it yet, because %s; `git pull` brings the commit", o.Behind)
	}
}

func (a *app) printGitDocs(pages []api.GitDoc) {
	for _, p := range pages {
		line := fmt.Sprintf("page of %s in %s: %s", p.Collection, strings.Join(strings.Fields(p.Repo+" "+p.Branch+" "+p.File), " "), p.State)
		if p.State == api.GitDocWritten || p.State == api.GitDocFailed {
			line += fmt.Sprintf(" for %s, %s: %s", p.Release, humanize.Time(p.Time), p.Outcome)
		}
		a.printf("%s", line)
	}
}
