package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client/api"
)

// synced is what sync reports.
type synced struct {
	OK      bool         `json:"ok"`
	Mirrors []api.Mirror `json:"mirrors"`
}

func (a *app) syncCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Bring the mirrors up to date now",
		Long: "Bring the mirrors up to date now. The daemon does so by itself after each change, and pauses when a mirror\n" +
			"fails; this ends the pause. To look for copies that were lost later, use `acervo scrub`.\n" + everyCollection,
		Example: "  acervo sync --wait",
		Args:    takes(0, 0),
	}
	var request api.Sync
	cmd.Flags().BoolVar(&request.Wait, "wait", false, "wait for the mirrors, and fail if one cannot be completed")
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if request.Collection, err = a.onlyCollection(); err != nil {
			return err
		}
		mirrors, err := a.sync(cmd.Context(), request, *format)
		if mirrors == nil {
			return err
		}
		if len(mirrors) == 0 {
			a.say("there is no mirror, or no release to send to one")
		}
		return errors.Join(err, a.report(*format, synced{err == nil, mirrors}, func() { a.printSynced(mirrors) }))
	}
	return cmd
}

// sync returns the mirrors even when its error is that one of them could not be completed.
func (a *app) sync(ctx context.Context, request api.Sync, format string) ([]api.Mirror, error) {
	if format == "text" {
		request.Releases = api.ListNone
	}
	daemon, err := a.daemon(ctx)
	if err != nil {
		return nil, err
	}
	display := progress.New(a.stderr)
	defer display.Close()
	mirrors, err := daemon.Sync(ctx, request, display)
	var failures []string
	for _, m := range mirrors {
		if request.Wait && m.Error != "" {
			failures = append(failures, "the mirror "+m.Name+" could not be completed: "+words.Line(m.Error))
		}
	}
	if len(failures) > 0 {
		err = fault.Rejected.Errorf("%s\nthe daemon goes on trying; see `acervo status`", strings.Join(failures, "\n"))
	}
	return mirrors, err
}

func (a *app) printSynced(mirrors []api.Mirror) {
	for _, m := range mirrors {
		a.printf("%s on %s: %s", m.Collection, m.Name, describeStanding(m))
	}
}

func (a *app) scrubCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scrub",
		Short: "Check every copy, and repair those that are missing or damaged",
		Long: "Check every copy, in the daemon's store and on the mirrors, and repair those that are missing or damaged\n" +
			"from any sound one. It asks for checksums, and reads only the copies that have changed. It fails if\n" +
			"something could not be checked or repaired. " + everyCollection,
		Example: "  acervo scrub\n  acervo scrub --deep",
		Args:    takes(0, 0),
	}
	var request api.Scrub
	cmd.Flags().BoolVar(&request.Deep, "deep", false, "read every byte of every copy")
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if request.Collection, err = a.onlyCollection(); err != nil {
			return err
		}
		daemon, err := a.daemon(cmd.Context())
		if err != nil {
			return err
		}
		display := progress.New(a.stderr)
		result, err := daemon.Scrub(cmd.Context(), request, display)
		display.Close()
		if err != nil {
			return err
		}
		if !result.OK {
			err = fault.Rejected.Errorf("not everything could be checked and repaired:\n%s", strings.Join(result.Errors, "\n"))
		}
		return errors.Join(err, a.report(*format, result, func() { a.printScrubbed(result) }))
	}
	return cmd
}

func (a *app) printScrubbed(s api.Scrubbed) {
	repaired := 0
	for _, d := range s.Damage {
		outcome := "NOT repaired"
		if d.Repaired {
			outcome = "repaired"
			repaired++
		}
		a.printf("%s: %s %s; %s", d.Where, path.Join(d.Collection, d.Release, d.Path), d.Problem, outcome)
	}
	for _, u := range s.Unread {
		a.printf("%s: %s could be listed but not read back: %s", u.Where, words.Count(u.Copies, "copy"), u.Reason)
	}
	found := "no damage found"
	if len(s.Damage) > 0 {
		found = fmt.Sprintf("repaired %d of %d", repaired, len(s.Damage))
	}
	a.printf("checked %s and read %d of them (%s); %s", words.Count(s.Checked, "copy"), s.Read, words.Bytes(s.BytesRead), found)
}

// awaitErasure says what became of withdrawn bytes in each place, and fails if one still serves them.
func (a *app) awaitErasure(ctx context.Context, digests []digest.Digest) error {
	display := progress.New(a.stderr)
	erasures, err := a.client.Erase(ctx, digests, display)
	display.Close()
	for _, e := range erasures {
		outcome := "erased"
		if !e.Erased {
			outcome = "NOT erased"
			err = fault.Rejected.Errorf("the bytes are withdrawn, but not yet erased everywhere; run this again to see what is left")
		}
		a.printf("%s: %s", strings.TrimSpace(e.Where+" "+e.Location), outcome)
		for _, remains := range e.Remains {
			a.printf("  could not erase %s", words.Line(remains))
		}
	}
	return err
}
