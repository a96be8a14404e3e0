package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/research/corpus"
)

func (a *app) corpusCommand() *cobra.Command {
	return parent("corpus", "Turn tweets into vocabularies, and text into tokens", a.corpusBuildCommand(), a.corpusTokenizeCommand())
}

func (a *app) corpusBuildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build TWEETS... --out DIR",
		Short: "Build vocabularies, samples and statistics from raw tweets",
		Long: "Build a folder that is ready to publish from files or folders of tweets; - is standard input.\n" +
			"They may be JSON of API v1.1 or v2, or CSV exports, in gzip, zstd, bzip2, tar or zip.",
		Example: "  acervo corpus build stream/ --out out --messages training-text",
		Args:    takes(1, many),
	}
	var build corpus.Build
	format := formatFlag(cmd, "text", "json")
	cmd.Flags().StringVar(&build.Out, "out", "", "the new folder `DIR`")
	cmd.Flags().StringVar(&build.Messages, "messages", "", "also write the training text, which may never be published, to `DIR`")
	cmd.Flags().Uint64Var(&build.Seed, "seed", 1, "draw the samples with this `NUMBER`")
	maxBrokenFlag(cmd, &build.Reading)
	_ = cmd.MarkFlagRequired("out")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if build.Collection, err = a.collection(cmd.Context()); err != nil {
			return err
		}
		if build.Input, err = tweet.Find(args, a.input(cmd.Context())); err != nil {
			return err
		}
		build.Display = progress.New(a.stderr)
		result, err := build.Run(cmd.Context())
		build.Display.Close()
		a.sayDamage(result.Read)
		if err != nil {
			return err
		}
		if len(result.Unlisted) > 0 {
			a.say("warning: no vocabulary for %s, where no token is in %d tweets", strings.Join(result.Unlisted, ", "), corpus.MinDocuments)
		}
		if result.IDsDir != "" {
			a.say("over %s IDs may not be shared, so the full lists are in %s; keep them for `acervo reproduce --ids`",
				humanize.Comma(build.Collection.Tweets.MaxSharedIDs), result.IDsDir)
		}
		return a.report(*format, result, func() { a.printBuild(result) })
	}
	return cmd
}

func (a *app) printBuild(result corpus.Result) {
	rows := [][]string{{"REGION", "USERS", "TWEETS", "TOKENS"}}
	for _, code := range slices.Sorted(maps.Keys(result.Regions)) {
		f := result.Regions[code]
		rows = append(rows, []string{code, humanize.Comma(*f.Users), humanize.Comma(*f.Tweets), humanize.Comma(*f.Tokens)})
	}
	a.printColumns(rows)
	a.printf("\nread: tweets %s, repeats %s, notices %s",
		humanize.Comma(result.Read.Tweets), humanize.Comma(result.Repeats), humanize.Comma(result.Read.Notices))
	if len(result.Dropped) > 0 {
		a.printf("dropped: %s", corpus.Reasons(result.Dropped))
	}
}

func maxBrokenFlag(cmd *cobra.Command, reading *corpus.Reading) {
	cmd.Flags().Float64Var(&reading.MaxBroken, "max-broken", 1, "fail if over this `PERCENT` of the lines, or of the files, are damaged")
}

// sayDamage shows what could not be read among the tweets.
func (a *app) sayDamage(s tweet.Summary) {
	for _, kind := range []struct {
		name string
		tweet.Problems
	}{{"files passed over", s.Ignored}, {"broken lines", s.BrokenLines}, {"truncated files", s.Truncated}, {"corrupt files", s.Corrupt}} {
		if kind.Count > 0 {
			a.say("warning: %s: %s", kind.name, humanize.Comma(kind.Count))
		}
		for _, problem := range kind.First {
			a.say("  %s", problem)
		}
	}
}

func (a *app) corpusTokenizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tokenize [FILE]",
		Short: "Cut each line of text into tokens, as for the published models",
		Long: "Read one text a line, from FILE or standard input, and write its tokens joined by spaces.\n" +
			`With --format json, each line is an object with "text", and is written back with "tokens".`,
		Example: "  echo '¿Qué onda, @ana? jajaja' | acervo corpus tokenize",
		Args:    takes(0, 1),
	}
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		name := tweet.Stdin
		if len(args) == 1 {
			name = args[0]
		}
		return a.readText(cmd.Context(), name, func(text io.Reader) error {
			return corpus.Tokenize(cmd.Context(), a.stdout, text, *format == "json")
		})
	}
	return cmd
}

// readText passes use a file, or standard input for -, and names it in any error.
func (a *app) readText(ctx context.Context, name string, use func(io.Reader) error) error {
	text := a.input(ctx)
	if name == tweet.Stdin {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return fault.Invalid.Errorf("%s: %w", name, errors.Unwrap(err))
		}
		defer file.Close()
		text = file
	}
	if err := use(text); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
