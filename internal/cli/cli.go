// Package cli is the command line: flags in, one call, output out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/format"
)

// An app is what every command shares. Results go to stdout; progress and
// messages go to stderr.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	formats        check.Formats
	collectionFlag string
	named          bool           // whether --collection was given
	usedDefault    bool           // whether the command has fallen back on collection.Default, which nobody chose
	client         *client.Client // see daemon
}

// Main runs one command and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, formats: format.All()}
	root := a.root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	a.say("acervo: %v", err)
	if errors.Is(err, fault.NotFound) {
		a.suggestCollections(ctx, a.client)
	}
	return fault.Of(err).Exit
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "acervo",
		Short: "Publish, check, mirror and download datasets and models",
		Long: "Publish, check, mirror and download datasets and models.\n\n" +
			"Commands use the daemon on this machine, or the one at ACERVO_URL with the token in ACERVO_TOKEN.\n" +
			"The exit status is 0 if all is well, 1 if the data did not pass, and 2 if the command could not run.",
		Example: "  acervo serve &\n" +
			"  acervo collection init ./out --name dialects > dialects.yaml\n" +
			"  acervo publish ./out --collection dialects.yaml --release v1\n" +
			"  acervo pull v1 --collection dialects --to copy",
		Version:       thisBuild().String(),
		Args:          noCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(usageError)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		a.named = cmd.Flags().Changed("collection")
		return checkRequired(cmd)
	}
	root.PersistentFlags().StringVar(&a.collectionFlag, "collection", defaultCollection(),
		"the collection's `NAME`, or its YAML file (or set ACERVO_COLLECTION)")
	group(root, "For researchers",
		a.releasesCommand(),
		a.lsCommand(),
		a.pullCommand(),
		a.verifyCommand(),
		a.citeCommand(),
	)
	group(root, "For maintainers",
		a.collectionCommand(),
		a.importCommand(),
		a.publishCommand(),
		a.approveCommand(),
		a.discardCommand(),
		a.doiCommand(),
		a.aliasCommand(),
		a.yankCommand(),
		a.withdrawCommand(),
		a.tableCommand(),
		a.docsCommand(),
	)
	group(root, "For CI jobs",
		a.checkCommand(),
		a.diffCommand(),
	)
	group(root, "For operators",
		a.serveCommand(),
		a.statusCommand(),
		a.syncCommand(),
		a.scrubCommand(),
		a.gcCommand(),
		a.tokenCommand(),
		a.keyCommand(),
		a.auditCommand(),
		a.restoreCommand(),
		a.postgresCommand(),
	)
	group(root, "For vocabularies, word vectors and tweets",
		a.exportCommand(),
		a.compareCommand(),
		a.wordCommand(),
		a.locateCommand(),
		a.corpusCommand(),
		a.reproduceCommand(),
	)
	root.AddCommand(a.versionCommand(), a.studyCommand())
	return root
}

// Commands returns the tree of commands, for the manual pages and completions.
func Commands() *cobra.Command { return new(app).root() }

// group adds commands under one heading of the help.
func group(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}

func usageError(cmd *cobra.Command, err error) error {
	return fault.Invalid.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

// checkRequired also refuses an empty value, which is what a script's unset variable gives.
func checkRequired(cmd *cobra.Command) (err error) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[cobra.BashCompOneRequiredFlag] != nil && flag.Value.String() == flag.DefValue {
			value, _ := pflag.UnquoteUsage(flag)
			err = usageError(cmd, fmt.Errorf("give --%s %s", flag.Name, value))
		}
	})
	return err
}

// takes checks that a command has from least to most arguments; most may be many.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError(cmd, fmt.Errorf("usage: %s", cmd.UseLine()))
		}
		return nil
	}
}

const many = 1 << 30

// parent makes a command that only groups others.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Example: children[0].Example, Args: noCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return usageError(cmd, errors.New("name a subcommand")) },
	}
	cmd.AddCommand(children...)
	return cmd
}

// noCommand checks the arguments of a command that groups others, and so gets only those that name none.
func noCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	err := fmt.Errorf("there is no command %q", args[0])
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		err = fmt.Errorf("%w (did you mean %s?)", err, strings.Join(near, " or "))
	}
	return usageError(cmd, err)
}
