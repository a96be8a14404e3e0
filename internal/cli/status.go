package cli

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client/api"
)

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show how each release stands on each mirror",
		Long: "Show how each release stands on each mirror. It is `stored` when the mirror lists every file as expected,\n" +
			"and `verified` when the service's own checksums, or reading the files back, have confirmed the bytes.\n" + everyCollection,
		Example: "  acervo status\n  acervo status --format json",
		Args:    takes(0, 0),
	}
	format := formatFlag(cmd, "text", "json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		only, err := a.onlyCollection()
		if err != nil {
			return err
		}
		daemon, err := a.daemon(cmd.Context())
		if err != nil {
			return err
		}
		var listing api.Listing
		if *format == "text" {
			listing = api.ListBrief
		}
		status, err := daemon.Status(cmd.Context(), only, listing)
		if err != nil {
			return err
		}
		return a.report(*format, status, func() {
			a.printMirrors(status.Mirrors)
			a.printDamaged(status.Damaged)
			a.printGitDocs(status.GitDocs)
			a.printReproductions(status.Reproductions)
		})
	}
	return cmd
}

const everyCollection = "It covers every collection, unless --collection names one."

// onlyCollection returns the collection that --collection names, or "" if the flag was left out.
func (a *app) onlyCollection() (string, error) {
	if !a.named {
		return "", nil
	}
	return a.collectionName()
}

// printMirrors prints, for each collection, a grid of releases by mirror and then a line for each mirror.
func (a *app) printMirrors(mirrors []api.Mirror) {
	if len(mirrors) == 0 {
		a.printf("there are no mirrors; list some under `mirrors:` in the daemon's settings")
	}
	for len(mirrors) > 0 {
		n := 1
		for n < len(mirrors) && mirrors[n].Collection == mirrors[0].Collection {
			n++
		}
		a.printGrid(mirrors[:n])
		a.printStandings(mirrors[:n])
		if mirrors = mirrors[n:]; len(mirrors) > 0 {
			a.printf("")
		}
	}
}

func (a *app) printGrid(mirrors []api.Mirror) {
	first := mirrors[0]
	if len(first.Releases) == 0 {
		a.printf("%s has no release yet\n", first.Collection)
		return
	}
	rows := [][]string{{first.Collection}}
	for _, r := range first.Releases {
		rows = append(rows, []string{r.Release})
	}
	for _, m := range mirrors {
		rows[0] = append(rows[0], m.Name)
		for i, tally := range m.Releases {
			rows[i+1] = append(rows[i+1], describeTally(tally))
		}
	}
	a.printColumns(rows)
	if first.Unlisted > 0 {
		a.printf("and %s, which --format json lists", words.Count(first.Unlisted, "older release"))
	}
	a.printf("")
}

func describeTally(t api.Tally) string {
	switch {
	case t.State == api.Damaged:
		return fmt.Sprintf("%d damaged", t.Damaged)
	case t.State == api.Pending:
		return "pending, " + words.Bytes(t.BytesLeft)
	case t.State == api.Stored && t.Verified > 0:
		return fmt.Sprintf("stored, %d of %d verified", t.Verified, t.Verified+t.Stored)
	}
	return string(t.State)
}

func (a *app) printStandings(mirrors []api.Mirror) {
	var rows [][]string
	for _, m := range mirrors {
		access, verified := "private", "never verified"
		if m.Public {
			access = "public"
		}
		if m.LastVerified != nil {
			verified = "last verified " + humanize.Time(*m.LastVerified)
		}
		rows = append(rows, []string{m.Name, m.Location, access, describeStanding(m), verified})
	}
	a.printColumns(rows)
	for _, m := range mirrors {
		if m.Error != "" {
			a.printf("%s: %s", m.Name, words.Line(m.Error))
		}
	}
}

func describeStanding(m api.Mirror) string {
	standing := "behind"
	if m.Current {
		standing = "up to date"
	} else if m.BytesLeft > 0 {
		standing = words.Bytes(m.BytesLeft) + " left"
	}
	if m.Retry != nil && time.Until(*m.Retry) > time.Second {
		standing += ", next try " + humanize.Time(*m.Retry)
	}
	return standing
}

func (a *app) printDamaged(files []api.Holder) {
	for _, f := range files {
		a.printf("%s: %s/%s/%s is damaged, and is not served; `acervo scrub` repairs it from a mirror", api.Store, f.Collection, f.Release, f.Path)
	}
}
