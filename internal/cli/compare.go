package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/compare"
	"github.com/ingeotec/acervo/registry/studies"
)

func (a *app) compareCommand() *cobra.Command {
	return parent("compare", "Show how the regions' language differs",
		a.compareLexicalCommand(), a.compareSemanticCommand(), a.compareWordsCommand(), a.compareCloudCommand())
}

// comparing makes a command work out a result from its last argument, a
// SOURCE, and print it. Each of pictures is a choice for --format svg.
func (a *app) comparing(cmd *cobra.Command, pictures []string, work func(context.Context, view, []string) (compare.Result, error)) *cobra.Command {
	formats := []string{"text", "json", "csv"}
	picture := &choice{allowed: pictures}
	if len(pictures) > 0 {
		formats = append(formats, "svg")
		picture.value = pictures[0]
	}
	var from string
	if len(pictures) > 1 {
		cmd.Flags().StringVar(&from, "region", "", "with --format svg, draw the distances from the region with this `CODE`")
		cmd.Flags().Var(picture, "picture", "what --format svg draws")
	}
	format := formatFlag(cmd, formats...)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if cmd.Flags().Changed("picture") && *format != "svg" {
			return usageError(cmd, errors.New("--picture needs --format svg"))
		}
		if from != "" && *format != "svg" {
			return usageError(cmd, errors.New("--region needs --format svg"))
		}
		source, err := a.source(ctx, args[len(args)-1])
		if err != nil {
			return err
		}
		result, err := work(ctx, source, args)
		if err != nil {
			return err
		}
		if *format == "csv" { // a CSV has no place for notes
			sayOmissions(source, result, a.say)
		}
		if *format != "text" {
			output := compare.View{Collection: source.Collection(), Picture: picture.value, From: from, Release: source.releaseName()}
			return output.Write(ctx, a.stdout, result, *format)
		}
		a.printComparison(result, args[len(args)-1], source)
		return nil
	}
	return cmd
}

func (a *app) printComparison(result compare.Result, name string, source release.Source) {
	table := result.Table()
	rows := make([][]string, 1, 1+len(table.Rows))
	for _, column := range table.Columns {
		rows[0] = append(rows[0], strings.ReplaceAll(column.Heading, "_", " "))
	}
	for _, entries := range table.Rows {
		var row []string
		for _, entry := range entries {
			row = append(row, words.Line(entry[0].Text))
		}
		rows = append(rows, row)
	}
	a.printColumns(rows)
	sayOmissions(source, result, a.printf)
	switch r := result.(type) {
	case *compare.Matrix:
		a.printNearest(r)
	case *compare.Location:
		a.printAdvice(r, name, source)
	case *compare.Word:
		a.printWordNotes(r)
	case *compare.Particular:
		a.printOddities(r)
	}
}

func (a *app) printNearest(m *compare.Matrix) {
	rows := [][]string{{"region", "nearest"}}
	for _, region := range m.Regions {
		var nearest []string
		for _, other := range m.Nearest(region) {
			nearest = append(nearest, fmt.Sprintf("%s %.3g", other.Region, other.Distance))
		}
		rows = append(rows, []string{region, strings.Join(nearest, ", ")})
	}
	a.printf("")
	a.printColumns(rows)
}

func (a *app) printOddities(p *compare.Particular) {
	var said []compare.Reason
	for _, word := range p.Words {
		if reason := compare.OddityOf(word.Token); reason != "" && !slices.Contains(said, reason) {
			said = append(said, reason)
			a.printf("%s: %s", words.Line(word.Token), reason)
		}
	}
}

// sayOmissions names the regions that a result says nothing of.
func sayOmissions(source release.Source, result compare.Result, say func(string, ...any)) {
	var absent []string
	lacking := "a vocabulary"
	switch r := result.(type) {
	case *compare.Matrix:
		for _, l := range r.LeftOut {
			say("%s is left out: its model has only %s, of %s.", l.Region, words.Count(l.SharedTokens, "shared token"), humanize.Comma(int64(r.SharedTokens)))
		}
		absent = r.NotCompared
		if r.Method == compare.Semantic {
			lacking = "word vectors"
		}
	case *compare.Location:
		absent = r.NotCompared
	case *compare.Word:
		absent = r.NotCompared
	case *compare.Particular:
		absent = r.NotCompared
	}
	if len(absent) > 0 {
		say("Not compared, for lack of %s: %s.", lacking, compare.View{Collection: source.Collection()}.Names(absent))
	}
}

func dimFlag(cmd *cobra.Command) *int {
	return cmd.Flags().Int("dim", 0, "use the word vectors of this `DIMENSION` (default: the widest)")
}

func regionFlag(cmd *cobra.Command) *string {
	region := cmd.Flags().String("region", "", "the region's `CODE`")
	_ = cmd.MarkFlagRequired("region")
	return region
}

func (a *app) compareLexicalCommand() *cobra.Command {
	return a.comparing(&cobra.Command{
		Use:   "lexical SOURCE",
		Short: "Give the distances between the regions' vocabularies",
		Example: "  acervo compare lexical latest --format csv\n" +
			"  acervo compare lexical ./out --format svg --picture map > map.svg",
		Args: takes(1, 1),
	}, compare.Pictures, func(ctx context.Context, source view, _ []string) (compare.Result, error) {
		return compare.LexicalMatrix(ctx, source)
	})
}

func (a *app) compareSemanticCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "semantic SOURCE",
		Short:   "Give the distances between the regions' word vectors, by each word's neighbours",
		Example: "  acervo compare semantic latest --dim 32 --format svg > semantic.svg",
		Args:    takes(1, 1),
	}
	dim := dimFlag(cmd)
	return a.comparing(cmd, compare.Pictures, func(ctx context.Context, source view, _ []string) (compare.Result, error) {
		return source.vectors().SemanticMatrix(ctx, *dim)
	})
}

func (a *app) compareWordsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "words SOURCE --region CODE",
		Short:   "List the words most particular to a region",
		Example: "  acervo compare words latest --region MX",
		Args:    takes(1, 1),
	}
	region, limit := regionFlag(cmd), cmd.Flags().Int("limit", 50, "list at most `N` words")
	return a.comparing(cmd, nil, func(ctx context.Context, source view, _ []string) (compare.Result, error) {
		if *limit < 1 {
			return nil, fault.Invalid.Errorf("--limit is %d; give 1 or more", *limit)
		}
		return compare.ParticularWords(ctx, source, *region, *limit)
	})
}

func (a *app) compareCloudCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cloud SOURCE --region CODE",
		Short:   "Project the words of a region's model onto a plane",
		Example: "  acervo compare cloud latest --region MX --format svg > MX.svg",
		Args:    takes(1, 1),
	}
	region, dim := regionFlag(cmd), dimFlag(cmd)
	return a.comparing(cmd, []string{"cloud"}, func(ctx context.Context, source view, _ []string) (compare.Result, error) {
		return source.vectors().CloudOf(ctx, *region, *dim)
	})
}

// A vectorComparer does the comparisons that read word vectors, where those lie.
type vectorComparer interface {
	SemanticMatrix(ctx context.Context, dim int) (*compare.Matrix, error)
	CloudOf(ctx context.Context, region string, dim int) (*compare.Cloud, error)
	WordOf(ctx context.Context, query string, dim int) (*compare.Word, error)
}

func (a *app) sayComparing() {
	a.say("the daemon is comparing the regions, once for all who ask; with large models that takes minutes, and goes on if you interrupt")
}

// studyCommand is what the daemon runs for each comparison.
func (a *app) studyCommand() *cobra.Command {
	return &cobra.Command{
		Use: studies.Command, Hidden: true, Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return studies.Perform(cmd.Context(), a.stdin, a.stdout) },
	}
}
