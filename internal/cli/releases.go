package cli

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
)

func (a *app) releasesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "releases",
		Short:   "List the releases, newest first",
		Example: "  acervo releases --format json",
		Args:    takes(0, 0),
	}
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		daemon, collection, err := a.remote(cmd.Context())
		if err != nil {
			return err
		}
		entries, err := daemon.Releases(cmd.Context(), collection)
		if err != nil {
			return err
		}
		slices.Reverse(entries)
		return a.report(*format, entries, func() {
			if len(entries) == 0 {
				a.say("%s has no release yet; `acervo publish` makes one", collection)
				a.suggestCollections(cmd.Context(), daemon)
				return
			}
			rows := [][]string{{"RELEASE", "PUBLISHED", "FILES", "SIZE", "ALIASES", ""}}
			for _, e := range entries {
				rows = append(rows, []string{e.Name, e.Published.Format(time.DateTime), strconv.Itoa(e.Artifacts),
					words.Bytes(e.Size), strings.Join(e.Aliases, ", "), describeEntry(e.Entry)})
			}
			a.printColumns(rows)
		})
	}
	return cmd
}

func describeEntry(e release.Entry) string {
	if e.Candidate {
		return "candidate"
	}
	return describeYank(e.Yank)
}

func (a *app) warnOfCandidate(name string, candidate bool) {
	if candidate {
		a.say("note: %s is a candidate, and may yet be discarded", name)
	}
}

func describeYank(yank *release.Yank) string {
	if yank == nil {
		return ""
	}
	return strings.TrimSuffix("yanked: "+words.Line(yank.Reason), ": ")
}

func (a *app) warnOfYank(name string, yank *release.Yank) {
	if yank != nil {
		a.say("warning: %s is %s", name, describeYank(yank))
	}
}
