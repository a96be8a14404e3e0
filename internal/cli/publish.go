package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/base/stamp"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// published is what publish reports.
type published struct {
	OK        bool               `json:"ok"`
	Release   string             `json:"release"`
	Outcome   string             `json:"outcome"` // published, unchanged, dry-run or refused
	Sent      int64              `json:"sent"`    // bytes; in a dry run, those that would be
	Artifacts []release.Artifact `json:"artifacts"`
	Findings  []release.Finding  `json:"findings"`
	Missing   []collection.Cell  `json:"missing"`
	Ignored   []string           `json:"ignored"`
	Mirrors   []api.Mirror       `json:"mirrors,omitempty"` // with --wait

	collection string
}

func (a *app) publishCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "publish DIR --release NAME",
		Short: "Check a folder's files and publish them as a release",
		Long: "Check a folder's files and publish them as a release. Only bytes that the daemon lacks are sent,\n" +
			"and an interrupted publish goes on where it stopped when it is run again.",
		Example: "  acervo publish ./out --release v1\n  acervo publish ./retrained --release v2 --from v1",
		Args:    takes(1, 1),
	}
	var request draft.Request
	flags := cmd.Flags()
	flags.StringVar(&request.Release, "release", "", "the new release's `NAME`")
	flags.StringVar(&request.From, "from", "", "keep the files of this `RELEASE` that the folder does not replace")
	flags.BoolVar(&request.AllowMissing, "allow-missing", false, "publish although cells are missing")
	flags.StringArrayVar(&request.Drop, "drop", nil, "give up the earlier release's files at this `PATH`, folder or pattern")
	flags.BoolVar(&request.NoLatest, "no-latest", false, "leave the alias latest where it is")
	waive := flags.StringArray("waive", nil, "publish despite one error, as `RULE:PATH=REASON`")
	dryRun := flags.Bool("dry-run", false, "check everything, and send nothing")
	wait := flags.Bool("wait", false, "wait for the mirrors, and fail if one cannot be completed")
	format := formatFlag(cmd, "text", "json")
	_ = cmd.MarkFlagRequired("release")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if request.Waivers, err = parseWaivers(*waive); err != nil {
			return err
		}
		result := &published{Release: request.Release, Outcome: "refused", Artifacts: []release.Artifact{},
			Findings: []release.Finding{}, Missing: []collection.Cell{}}
		err = a.publish(cmd.Context(), args[0], request, *dryRun, result)
		if refusal, ok := errors.AsType[*draft.Refusal](err); ok {
			a.sayFindings(result, refusal.Findings)
		}
		if err == nil && *wait && !*dryRun {
			result.Mirrors, err = a.sync(cmd.Context(), api.Sync{Collection: result.collection, Wait: true}, *format)
		} else if err != nil && fault.Of(err).Exit != 1 {
			return err
		}
		result.OK = err == nil
		return errors.Join(err, a.report(*format, result, func() { a.printPublished(result) }))
	}
	return cmd
}

func parseWaivers(flags []string) (waivers []release.Waiver, err error) {
	for _, flag := range flags {
		target, reason, _ := strings.Cut(flag, "=")
		rule, path, ok := strings.Cut(target, ":")
		if !ok || strings.TrimSpace(reason) == "" {
			return nil, fault.Invalid.Errorf("--waive %q: want RULE:PATH=REASON, with the rule and path as the finding gives them", flag)
		}
		waivers = append(waivers, release.Waiver{Rule: strings.TrimSpace(rule), Path: strings.TrimSpace(path), Reason: strings.TrimSpace(reason)})
	}
	return waivers, nil
}

func (a *app) publish(ctx context.Context, dir string, request draft.Request, dryRun bool, result *published) error {
	daemon, err := a.daemon(ctx)
	if err != nil {
		return err
	}
	folder, err := a.folder(ctx, dir)
	if err != nil {
		return err
	}
	if a.collectionIsFile() {
		if err := a.agreeOn(ctx, daemon, folder.Collection(), dryRun); err != nil {
			return err
		}
	}
	result.collection = folder.Collection().Name
	if result.Ignored = folder.Ignored; len(folder.Ignored) > 0 {
		a.say("left out, as they fill no cell: %s", words.Some(folder.Ignored))
	}
	publication, err := daemon.Plan(ctx, folder, request)
	if err != nil {
		return err
	}

	folder.Cache = stamp.NewCache[check.Inspection]("inspections")
	if err := a.inspectAll(ctx, folder); err != nil {
		return err
	}
	verdict, needed, err := publication.Judge(ctx)
	if err != nil {
		return err
	}
	result.Artifacts, result.Missing = publication.Artifacts, release.Missing(publication.Collection, publication.Artifacts)
	a.sayFindings(result, verdict.Findings)
	if needed.Exists {
		result.Outcome, result.Artifacts = "unchanged", publication.Existing.Artifacts
		return nil
	}
	for _, w := range request.Waivers {
		if !slices.Contains(publication.Waivers, w) {
			a.say("--waive %s:%s matches no error, and is not recorded", w.Rule, w.Path)
		}
	}
	if err := verdict.Err(); err != nil {
		return err
	}
	if dryRun {
		result.Outcome, result.Sent = "dry-run", needed.Bytes()
		return nil
	}

	display := progress.New(a.stderr)
	defer display.Close()
	if err := publication.Send(ctx, display); err != nil {
		return err
	}
	result.Outcome, result.Sent = "published", needed.Bytes()
	return nil
}

// agreeOn makes sure that the daemon has the definition that a file gave,
// and registers it if it is new.
func (a *app) agreeOn(ctx context.Context, daemon *client.Client, ours *collection.Collection, dryRun bool) error {
	theirs, err := daemon.Collection(ctx, ours.Name)
	if errors.Is(err, fault.NotFound) && !dryRun {
		a.say("adding the collection %s", ours.Name)
		return daemon.AddCollection(ctx, ours)
	}
	oursJSON, _ := json.Marshal(ours)
	theirsJSON, _ := json.Marshal(theirs)
	if errors.Is(err, fault.NotFound) || err == nil && !bytes.Equal(oursJSON, theirsJSON) {
		return fault.Invalid.Errorf("the daemon does not have this definition of %s; register it with `acervo collection add %s`", ours.Name, a.collectionFlag)
	}
	return err
}

// sayFindings shows the findings that the result does not have yet, and adds them.
func (a *app) sayFindings(result *published, findings []release.Finding) {
	for _, f := range findings {
		if !slices.Contains(result.Findings, f) {
			result.Findings = append(result.Findings, f)
			a.say("%s", f)
		}
	}
}

func (a *app) printPublished(p *published) {
	contents := words.Count(len(p.Artifacts), "file") + ", " + words.Bytes(release.TotalSize(p.Artifacts))
	if len(p.Missing) > 0 {
		contents += ", " + words.Count(len(p.Missing), "cell") + " missing"
	}
	switch p.Outcome {
	case "published":
		a.printf("published %s: %s; sent %s", p.Release, contents, words.Bytes(p.Sent))
	case "unchanged":
		a.printf("%s is already published with these files; nothing changed", p.Release)
	case "dry-run":
		a.printf("would publish %s: %s; would send %s", p.Release, contents, words.Bytes(p.Sent))
	}
	a.printSynced(p.Mirrors)
}
