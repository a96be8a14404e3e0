package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
)

// published is what publish reports.
type published struct {
	OK bool `json:"ok"`
	*client.Published
	Mirrors []api.Mirror `json:"mirrors,omitempty"` // with --wait
}

func (a *app) publishCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "publish [DIR] --release NAME",
		Short: "Check a folder's files and publish them as a release",
		Long: "Check a folder's files and publish them as a release. Only bytes that the daemon lacks are sent,\n" +
			"and an interrupted publish goes on where it stopped when it is run again. With --from and no folder,\n" +
			"the release has the same files, under the collection's current definition.",
		Example: "  acervo publish ./out --collection dialects.yaml --release v1\n" +
			"  acervo publish ./retrained --collection dialects --release v2 --from v1\n" +
			"  acervo publish --collection dialects --release v2.1 --from v2 --notes notes.txt",
		Args: takes(0, 1),
	}
	request := client.Publication{Say: a.say}
	flags := cmd.Flags()
	flags.StringVar(&request.Release, "release", "", "the new release's `NAME`")
	flags.StringVar(&request.From, "from", "", "keep the files of this `RELEASE` that the folder does not replace")
	flags.BoolVar(&request.AllowMissing, "allow-missing", false, "publish although cells are missing")
	flags.StringArrayVar(&request.Drop, "drop", nil, "give up the earlier release's files at this `PATH`, folder or pattern")
	flags.BoolVar(&request.NoLatest, "no-latest", false, "leave the alias latest where it is")
	flags.BoolVar(&request.Candidate, "candidate", false, "keep it for review: only holders of a token see it, until it is approved")
	notes := flags.String("notes", "", "a text `FILE` that says what is new; it is signed with the release")
	waivers := waiveFlag(cmd)
	flags.BoolVar(&request.DryRun, "dry-run", false, "check everything, and send nothing")
	wait := flags.Bool("wait", false, "wait for the mirrors, and fail if one cannot be completed")
	format := formatFlag(cmd, "text", "json")
	_ = cmd.MarkFlagRequired("release")
	cmd.MarkFlagsMutuallyExclusive("candidate", "wait")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		if len(args) > 0 && args[0] != "" {
			request.Dir = args[0]
		} else if len(args) > 0 || request.From == "" {
			return usageError(cmd, errors.New("name a folder, or with --from a release whose files to keep"))
		}
		if request.Waivers, err = waivers(); err != nil {
			return err
		}
		if flags.Changed("notes") {
			if request.Notes, err = release.ReadNotes(*notes); err != nil {
				return err
			}
		}
		daemon, collection, err := a.remote(ctx)
		if err != nil {
			return err
		}
		request.Collection = collection
		request.Progress = a.stderr
		if a.collectionIsFile() {
			request.DefinitionFile = a.collectionFlag
		}

		limitMemory()
		var result published
		result.Published, err = daemon.Publish(ctx, request)
		if err != nil && fault.Of(err).Exit != 1 {
			return err
		}
		if a.usedDefault && slices.ContainsFunc(result.Findings, check.NoMatch) {
			a.explainNoMatch(ctx)
		}
		if err == nil && *wait && !request.DryRun {
			result.Mirrors, err = a.sync(ctx, api.Sync{Collection: collection, Wait: true}, *format)
		}
		result.OK = err == nil
		return errors.Join(err, a.report(*format, result, func() { a.printPublished(result, request) }))
	}
	return cmd
}

// waiveFlag adds --waive to a command, and returns what reads its values.
func waiveFlag(cmd *cobra.Command) func() ([]release.Waiver, error) {
	values := cmd.Flags().StringArray("waive", nil, "let an error through, as `RULE:PATH=REASON`; the path may be a pattern")
	return func() ([]release.Waiver, error) {
		var waivers []release.Waiver
		for _, value := range *values {
			w, err := release.ParseWaiver(value)
			if err != nil {
				return nil, err
			}
			waivers = append(waivers, w)
		}
		return waivers, nil
	}
}

func (a *app) printPublished(p published, request client.Publication) {
	verb, state := "publish", "published"
	if request.Candidate {
		verb, state = "propose", "proposed or published"
	}
	contents := words.Count(len(p.Artifacts), "file") + ", " + words.Bytes(release.TotalSize(p.Artifacts))
	if len(p.Missing) > 0 {
		contents += ", " + words.Count(len(p.Missing), "cell") + " missing"
	}
	switch p.Outcome {
	case client.Added:
		a.printf("published %s: %s; sent %s", p.Release, contents, bothSizes(p.Sent, p.Transferred))
	case client.Proposed:
		a.printf("proposed %s: %s; sent %s", p.Release, contents, words.Bytes(p.Sent))
		a.say("only holders of a token see it, until `%s`", commandFor(request.Collection, "approve", p.Release))
	case client.Unchanged:
		a.printf("%s is already %s with these files; nothing changed", p.Release, state)
	case client.Mended:
		a.printf("%s is already %s, but the daemon had lost some of it; it is whole again; sent %s", p.Release, state, bothSizes(p.Sent, p.Transferred))
	case client.Tried:
		a.printf("would %s %s: %s; would send %s", verb, p.Release, contents, words.Bytes(p.Sent))
	}
	a.printSynced(p.Mirrors)
}
