package cli

import (
	"context"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/pull"
	"github.com/ingeotec/acervo/internal/format/tweet"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/research/compare"
)

func (a *app) wordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "word TOKEN SOURCE",
		Short:   "Show how often each region uses a word, and the words nearest to it there",
		Example: "  acervo word América latest\n  acervo word iglesia ./out --format svg > iglesia.svg",
		Args:    takes(2, 2),
	}
	dim := dimFlag(cmd)
	return a.comparing(cmd, []string{compare.Map}, func(ctx context.Context, source view, args []string) (compare.Result, error) {
		return source.vectors().WordOf(ctx, args[0], *dim)
	})
}

func (a *app) printWordNotes(w *compare.Word) {
	if w.Typed != w.Token {
		a.printf("%q is counted as %q.", w.Typed, w.Token)
	}
	for _, reason := range w.Reasons {
		a.printf("%s", reason)
	}
	if w.Dim != 0 && !w.HasNeighbours() {
		a.printf("Too few regions' models have this word for it to have neighbours here.")
	}
}

func (a *app) locateCommand() *cobra.Command {
	return a.comparing(&cobra.Command{
		Use:   "locate TEXT|FILE SOURCE",
		Short: "Say which region a text is from, and name the model to download",
		Long: "Say which region a text is from, and name the model to download.\n" +
			"When no region stands out, it says so, and names the model of all regions together.\n" +
			"The text is read from standard input if it is -. It never leaves this machine.",
		Example: "  acervo locate 'qué onda wey, vamos por unos tacos' latest\n  acervo locate messages.txt latest",
		Args:    takes(2, 2),
	}, nil, func(ctx context.Context, source view, args []string) (compare.Result, error) {
		text, err := a.textOf(ctx, args[0])
		if err != nil {
			return nil, err
		}
		return compare.Locate(ctx, source, text)
	})
}

// textOf reads the file that an argument names, or else takes the argument itself.
func (a *app) textOf(ctx context.Context, arg string) (text compare.Text, err error) {
	info, err := os.Stat(arg)
	isFile := err == nil && !info.IsDir()
	if arg != tweet.Stdin && !isFile {
		// A mistyped name would otherwise be located, as a text of its own.
		if regexp.MustCompile(`^[.~]*/\S*$|^\S+\.[a-z]{2,5}$`).MatchString(arg) {
			return nil, fault.Invalid.Errorf("%s: no such file; give a text file, or the text itself in quotes", arg)
		}
		return compare.ReadText(strings.NewReader(arg))
	}
	err = a.readText(ctx, arg, func(r io.Reader) (err error) {
		text, err = compare.ReadText(r)
		return err
	})
	return text, err
}

func (a *app) printAdvice(l *compare.Location, name string, source release.Source) {
	c := source.Collection()
	switch {
	case l.Foreign:
		a.printf("\nThe text does not seem to be in this collection's language.")
	case l.Answer == nil:
		a.printf("\nNo region stands out: the text has too few words that are much more common in one than in the others.")
	default:
		region, _ := c.Region(*l.Answer)
		a.printf("\n%s fits best, by %d of the text's %d tokens.", region.Label(""), l.Known, l.Tokens)
	}
	if l.Model == nil {
		return
	}
	model, present := release.Find(source.Artifacts(), l.Model.Path)
	if !present {
		a.printf("The model for it is %s, which %s does not have.", l.Model.Path, name)
		return
	}
	if l.Answer == nil {
		a.printf("Take the model that pools all the regions.")
	} else if model.Region != *l.Answer {
		a.printf("%s has no model of that region, so take the one that pools them all.", name)
	}
	if model.Source != "" {
		a.printf("The model for it is %s.", model.Source)
		return
	}
	args := append([]string{"pull", name, "--to", "models"}, pull.FilterOf(model.Cell).Flags()...)
	a.printf("The model to download is %s:\n  %s", model.Path, commandFor(c.Name, args...))
}
