package cli

import (
	"context"
	"errors"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client"
)

func (a *app) checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Open each file and say what is wrong with it",
		Long: "Open each file and say what is wrong with it, alone or beside the files that belong with it.\n" +
			"Errors fail the check, with exit status 1, unless they are waived. Missing cells do not.\n" + whatSourceIs,
		Example: "  acervo check ./out --collection dialects.yaml\n  acervo check new/ --against latest --strict --format github",
		Args:    takes(1, many),
	}
	format := formatFlag(cmd, "text", "json", "junit", "github")
	against := cmd.Flags().String("against", "", "compare each file with the one that it would replace in this `SOURCE`, and with the rest of that")
	strict := cmd.Flags().Bool("strict", false, "also fail on warnings, except those that an unchanged file has in --against")
	waivers := waiveFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		waived, err := waivers()
		if err != nil {
			return err
		}
		// The base comes first: against a release, the daemon's definition and gate apply.
		var base check.Source
		if *against != "" {
			if base, err = a.source(ctx, *against); err != nil {
				return err
			}
		}
		folder, err := a.folder(ctx, args...)
		if err != nil {
			return err
		}
		if err := a.inspectAll(ctx, folder); err != nil {
			return err
		}
		result, err := check.Judge(ctx, folder, base, *strict, waived...)
		if err != nil {
			return err
		}
		for _, w := range result.Unused {
			a.say("--waive %s:%s matches no error", w.Rule, w.Path)
		}
		switch *format {
		case "json":
			err = a.printJSON(result)
		case "junit":
			// GitLab shows nothing of a test that passes, so the job's log gets the findings too.
			err = errors.Join(result.WriteJUnit(a.stdout), result.WriteText(a.stderr))
		case "github":
			err = result.WriteGitHub(a.stdout, os.Getenv("GITHUB_WORKSPACE"))
		default:
			err = result.WriteText(a.stdout)
		}
		if err == nil && !result.OK {
			return fault.Rejected.Errorf("the files did not pass")
		}
		return err
	}
	return cmd
}

// inspectAll reads a folder's files behind a progress bar.
func (a *app) inspectAll(ctx context.Context, folder *check.Folder) error {
	limitMemory()
	return client.Inspect(ctx, folder, a.stderr)
}

// limitMemory sets a soft limit. Without it, garbage would double the memory that huge tables need.
func limitMemory() { debug.SetMemoryLimit(140 << 20) }
