package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
)

// approved is what approve reports.
type approved struct {
	api.ReleaseEntry
	Mirrors []api.Mirror `json:"mirrors,omitempty"` // with --wait
}

func (a *app) approveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve CANDIDATE",
		Short: "Publish a candidate, with no upload",
		Long: "Publish a candidate, with the same files that were reviewed. It must have every file of the release\n" +
			"that is latest now and pass the gate against it, unless you give --drop or --waive.",
		Example: "  acervo approve v2 --wait",
		Args:    takes(1, 1),
	}
	var consent draft.Consent
	cmd.Flags().StringArrayVar(&consent.Drop, "drop", nil, "let latest lose the files at this `PATH`, folder or pattern")
	waivers := waiveFlag(cmd)
	wait := cmd.Flags().Bool("wait", false, "wait for the mirrors, and fail if one cannot be completed")
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		if consent.Waivers, err = waivers(); err != nil {
			return err
		}
		daemon, collection, err := a.remote(ctx)
		if err != nil {
			return err
		}
		var result approved
		result.ReleaseEntry, err = daemon.Approve(ctx, collection, args[0], consent)
		if err != nil {
			return a.explainGate(err, args[0], "it stays a candidate")
		}
		if *wait {
			result.Mirrors, err = a.sync(ctx, api.Sync{Collection: collection, Wait: true}, *format)
		}
		return errors.Join(err, a.report(*format, result, func() {
			a.printf("published %s: %s, %s", result.Name, words.Count(result.Artifacts, "file"), words.Bytes(result.Size))
			a.printSynced(result.Mirrors)
		}))
	}
	return cmd
}

// explainGate shows the findings for which the daemon refused to make a release latest. It leaves other errors as they are.
func (a *app) explainGate(err error, name, consequence string) error {
	refusal, ok := errors.AsType[*draft.Refusal](err)
	if !ok {
		return err
	}
	for _, f := range refusal.Findings {
		a.say("%s", f)
	}
	return fault.Rejected.Errorf("%s does not pass the gate, so %s; to accept the errors, %s", name, consequence, refusal.HowToWaive())
}

func (a *app) discardCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "discard CANDIDATE",
		Short:   "Give up a candidate, which frees its name",
		Example: "  acervo discard v2",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			daemon, collection, err := a.remote(cmd.Context())
			if err != nil {
				return err
			}
			if err := daemon.Discard(cmd.Context(), collection, args[0]); err != nil {
				return err
			}
			a.printf("discarded %s; `acervo gc` removes its bytes", args[0])
			return nil
		},
	}
}

func (a *app) makePublicCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "make-public NAME",
		Short:   "Make a private collection public, for good",
		Long:    "Make a private collection public, for good. It first lists the releases that anyone could then read, and where, and asks.",
		Example: "  acervo collection make-public dialects",
		Args:    takes(1, 1),
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, name := cmd.Context(), args[0]
		daemon, err := a.daemon(ctx)
		if err != nil {
			return err
		}
		exposure, err := daemon.Exposure(ctx, name)
		if err != nil {
			return err
		}
		a.sayExposure(name, exposure)
		if !*yes && !a.confirm("This cannot be undone. Make it public?") {
			return fault.Invalid.Errorf("%s stays private; answer yes, or pass --yes", name)
		}
		if err := daemon.MakePublic(ctx, name, exposure); err != nil {
			return err
		}
		a.printf("%s is public", name)
		a.say("remove `private: true` from its YAML file")
		return nil
	}
	return cmd
}

func (a *app) sayExposure(name string, exposure api.Exposure) {
	a.say("anyone could read the definition of %s and its %s, with every file, finding and waiver:", name, words.Count(len(exposure.Releases), "release"))
	for _, entry := range exposure.Releases {
		line := entry.Name + ": " + words.Count(entry.Artifacts, "file") + ", " + words.Bytes(entry.Size) + ", " + describeYank(entry.Yank)
		a.say("  %s", strings.TrimSuffix(line, ", "))
	}
	a.say("it would go to:")
	for _, place := range exposure.Places {
		a.say("  %s", place)
	}
}
