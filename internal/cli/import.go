package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/progress"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/client/importer"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import PAGE --to DIR",
		Short: "Download what an existing page links into a folder that is ready to publish",
		Long: "Download what an existing page links into a folder that is ready to publish.\n\n" +
			"PAGE is a file or a URL, in Markdown or HTML. A link that fails does not stop the others, and makes\n" +
			"the exit status 1. Running the command again fetches only what the folder lacks.",
		Example: "  acervo import docs/README.md --to v1 --rewrite old.example.org/models=/mnt/nas/models\n" +
			"  acervo import https://example.org/resources/ --dry-run",
		Args: takes(1, 1),
	}
	im := importer.Import{Formats: a.formats}
	format := formatFlag(cmd, "text", "json")
	cmd.Flags().StringVar(&im.To, "to", "", "the `DIR` to download into")
	cmd.Flags().BoolVar(&im.DryRun, "dry-run", false, "only see whether each link works")
	rewrites := cmd.Flags().StringArray("rewrite", nil, "`OLD=NEW` reads the links under a host or URL from another URL, or from a folder")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if im.To == "" && !im.DryRun {
			return usageError(cmd, errors.New("give --to DIR, or --dry-run"))
		}
		for _, text := range *rewrites {
			rewrite, err := importer.ParseRewrite(text)
			if err != nil {
				return err
			}
			im.Rewrites = append(im.Rewrites, rewrite)
		}
		if im.Collection, err = a.collection(cmd.Context()); err != nil {
			return err
		}
		im.Page, im.Display = args[0], progress.New(a.stderr)
		report, err := im.Run(cmd.Context())
		im.Display.Close()
		if err != nil {
			return err
		}
		if err := a.report(*format, report, func() { a.printImport(report) }); err != nil || report.OK {
			return err
		}
		return fault.Rejected.Errorf("not every link works; map those that have moved with --rewrite, or publish with --allow-missing")
	}
	return cmd
}

func (a *app) printImport(report *importer.Report) {
	counts, size := map[importer.State]int{}, int64(0)
	for _, f := range report.Files {
		counts[f.State]++
		size += f.Size
		if f.State == importer.Failed {
			a.printf("%s: %s: %s", f.Path, f.URL, f.Problem)
		}
	}
	for _, note := range report.Notes {
		a.printf("note: %s", note)
	}
	var parts []string
	for _, state := range []importer.State{importer.Downloaded, importer.Kept, importer.Alive, importer.Failed} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprint(counts[state], " ", state))
		}
	}
	a.printf("links: %s (%s); %d fill no cell", strings.Join(parts, ", "), words.Bytes(size), report.Ignored)
	a.printf("cells left empty: %d; regions with declared corpus figures: %d", len(report.Missing), report.Corpus)
}
