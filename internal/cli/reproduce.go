package cli

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/release/verdict"
	"github.com/ingeotec/acervo/internal/research/reproduce"
	"github.com/ingeotec/acervo/internal/research/reproduce/hydrate"
)

func (a *app) reproduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reproduce SOURCE --tweets PATH...",
		Short: "Test whether a release's files come from the tweets that it lists",
		Long: "Find a release's IDs among the tweets at hand, or through the X API, and give each region a verdict:\n" +
			"reproduced, consistent, diverged or inconclusive. The tweets stay on this machine.\n" +
			"The exit status is 1 if a region diverged, and 2 if none could be judged.",
		Example: "  acervo reproduce latest --tweets archive/ --region GT,HN\n" +
			"  X_BEARER_TOKEN=… acervo reproduce latest --hydrate --budget 25 --region GT",
		Args: takes(1, many),
	}
	var job reproduce.Job
	hydrator := &hydrate.Hydrator{URL: cmp.Or(os.Getenv("ACERVO_X_URL"), hydrate.DefaultURL), Token: os.Getenv("X_BEARER_TOKEN"), Say: a.say}
	flags, format := cmd.Flags(), formatFlag(cmd, "text", "json")
	tweets := flags.StringArray("tweets", nil, "files or folders of tweets, as `PATH`...; - is standard input")
	flags.StringSliceVar(&job.Regions, "region", nil, "judge only the regions with these `CODES`")
	flags.StringVar(&job.IDs, "ids", "", "take the full lists of IDs from `DIR`")
	maxBrokenFlag(cmd, &job.Reading)
	record := flags.Bool("record", false, "attach the counts and verdicts to the release")
	hydrating := flags.Bool("hydrate", false, "look the tweets up through the X API, which costs money")
	flags.Float64Var(&hydrator.Budget, "budget", 0, "with --hydrate, spend at most these US `DOLLARS`")
	flags.Uint64Var(&hydrator.Seed, "seed", 1, "with --hydrate, draw the subsample with this `NUMBER`")
	flags.StringVar(&hydrator.Cache, "cache", "", "with --hydrate, keep the replies in `DIR` (default: in your cache folder)")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		switch {
		case *hydrating == (len(*tweets) > 0):
			return usageError(cmd, errors.New("give either --tweets PATH... or --hydrate"))
		case *hydrating && len(args) > 1:
			return takes(1, 1)(cmd, args)
		case *hydrating:
			job.Hydrator = hydrator
			if hydrator.Cache == "" {
				hydrator.Cache, err = cacheFolder("hydrated")
			}
		default:
			// A shell turns --tweets *.gz into one flag and more arguments.
			job.Input, err = tweet.Find(append(*tweets, args[1:]...), a.input(ctx))
		}
		if err != nil {
			return err
		}
		source, err := a.source(ctx, args[0])
		if err != nil {
			return err
		}
		job.Source = source
		if *record && source.verdicts() == nil {
			return fault.Invalid.Errorf("%s is a folder, and --record needs a release on the daemon; publish it first", args[0])
		}

		job.Display = progress.New(a.stderr)
		report, err := job.Run(ctx)
		job.Display.Close()
		a.sayDamage(report.Read)
		if err != nil {
			return err
		}
		if err := a.report(*format, report, func() { a.printVerdicts(report) }); err != nil {
			return err
		}
		if *record {
			if err := source.verdicts().Record(ctx, report.Record()); err != nil {
				return err
			}
			a.say("recorded with %s", source.releaseName())
		}
		return report.Err()
	}
	return cmd
}

// cacheFolder locates one of acervo's folders in the user's cache.
func cacheFolder(name string) (string, error) {
	home, err := os.UserCacheDir()
	return filepath.Join(home, "acervo", name), err
}

func (a *app) printVerdicts(report reproduce.Report) {
	for _, r := range report.Regions {
		switch found := humanize.Comma(r.Found) + " of " + humanize.Comma(r.IDs); r.List {
		case verdict.SourceIDs:
			a.printf("%s: %s, with %s source tweets found", r.Region.Region, r.Verdict, found)
		case verdict.Sample:
			a.printf("%s: %s, with %s sampled tweets found", r.Region.Region, r.Verdict, found)
		default:
			a.printf("%s: %s", r.Region.Region, r.Verdict)
		}
		if l := r.Lookup; l != nil && *l != (verdict.Lookup{}) {
			a.printf("  not found %s, not authorised %s, could not be asked for %s, over the budget %s",
				humanize.Comma(l.NotFound), humanize.Comma(l.NotAuthorized), humanize.Comma(l.CouldNotAsk), humanize.Comma(l.OverBudget))
		}
		for _, line := range r.Evidence {
			a.printf("  %s", line)
		}
	}
	a.printf("\n%s", verdict.Count(report.Record().Regions))
	for _, note := range report.Notes {
		a.printf("%s", note)
	}
}

// printReproductions is the part of `status` that shows recorded verdicts.
func (a *app) printReproductions(list []verdict.Reproduction) {
	const newest = 10
	for i, r := range list {
		tally, diverged := verdict.Tally{}, []string{}
		for _, code := range slices.Sorted(maps.Keys(r.Regions)) {
			tally[r.Regions[code]]++
			if r.Regions[code] == verdict.Diverged {
				diverged = append(diverged, code)
			}
		}
		if len(diverged) > 0 {
			a.printf("%s/%s against its tweets: %s (%s)", r.Collection, r.Release, tally, words.Some(diverged))
		} else if i < newest {
			a.printf("%s/%s against its tweets: %s", r.Collection, r.Release, tally)
		}
	}
}
