package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/format/fasttext"
)

// everyWord selects a model's whole dictionary.
const everyWord = math.MaxInt

func (a *app) exportCommand() *cobra.Command {
	vec := &cobra.Command{
		Use:   "vec {MODEL.bin | RELEASE PATH}",
		Short: "Write a fastText model's word vectors as text, exactly as fastText does",
		Long: "Write the vectors of a fastText model's words, or of your own, exactly as fastText does.\n" +
			"For a published model the daemon works them out, so only they are downloaded. No signature covers\n" +
			"them: to verify the model itself, pull it and name the file.",
		Example: "  acervo export vec MX-32d.bin --out MX-32d.vec\n" +
			"  acervo export vec latest fasttext/MX.bin --top 20000 --out common.vec\n" +
			"  acervo corpus tokenize texts.txt | acervo export vec latest fasttext/MX.bin --words - > mine.vec",
		Args: takes(1, 2),
	}
	flags := vec.Flags()
	out := flags.StringP("out", "o", "", "write this `FILE`, whole or not at all, in place of standard output")
	list := flags.String("words", "", "only the words of this `FILE`, or of standard input for -, whether or not the model knows them")
	top := flags.Int("top", 0, "only the `N` most frequent words")

	vec.RunE = func(cmd *cobra.Command, args []string) (err error) {
		selection := fasttext.Selection{Top: everyWord}
		switch {
		case flags.Changed("words") && flags.Changed("top"):
			return usageError(cmd, errors.New("give --words or --top, not both"))
		case flags.Changed("top") && *top < 1:
			return usageError(cmd, errors.New("--top must be 1 or more"))
		case flags.Changed("top"):
			selection.Top = *top
		case flags.Changed("words"):
			if isSameFile(*list, *out) {
				return fault.Invalid.Errorf("--out %s is the file of words; name the .vec to write", *out)
			}
			if selection.Words, err = a.readWords(*list); err != nil {
				return fmt.Errorf("--words %s: %w", *list, err)
			}
		}
		if existing, err := os.Stat(*out); err == nil && (isSameFile(args[0], *out) || !existing.Mode().IsRegular()) {
			return fault.Invalid.Errorf("--out %s is the model itself, or not a regular file; name the .vec to write", *out)
		}

		var unknown int
		err = a.writeOut(*out, func(w io.Writer) (err error) {
			if len(args) == 2 {
				unknown, err = a.exportPublished(cmd.Context(), w, args[0], args[1], selection)
			} else if unknown, err = exportLocal(cmd.Context(), w, args[0], selection); err != nil {
				err = fmt.Errorf("%s: %w", args[0], err)
			}
			return err
		})
		if err == nil && unknown > 0 {
			a.say("the dictionary lacks %s of the %s; their vectors come from character n-grams, and are zero in a model that has none",
				humanize.Comma(int64(unknown)), words.Count(len(selection.Words), "word"))
		}
		return err
	}
	return parent("export", "Write a model in another format", vec)
}

func isSameFile(name, other string) bool {
	first, err := os.Stat(name)
	if err != nil {
		return false
	}
	second, err := os.Stat(other)
	return err == nil && os.SameFile(first, second)
}

func (a *app) readWords(name string) ([]string, error) {
	if name == "-" {
		return fasttext.ReadWords(a.stdin, everyWord)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, fault.Invalid.Errorf("%w; name a file of words, or - for standard input", errors.Unwrap(err))
	}
	defer file.Close()
	return fasttext.ReadWords(file, everyWord)
}

// writeOut writes a file whole or not at all, or standard output if there is no name.
func (a *app) writeOut(name string, write func(io.Writer) error) error {
	if name == "" {
		return write(a.stdout)
	}
	return durable.Write(name, 0o644, write)
}

func (a *app) exportPublished(ctx context.Context, w io.Writer, name, path string, selection fasttext.Selection) (unknown int, err error) {
	published, err := a.release(ctx, name)
	if err != nil {
		return 0, err
	}
	a.warnOfYank(published.Name, published.Yank)
	return published.WriteVec(ctx, w, path, selection)
}

func exportLocal(ctx context.Context, w io.Writer, name string, selection fasttext.Selection) (unknown int, err error) {
	file, err := os.Open(name)
	if err != nil {
		return 0, fault.Invalid.Errorf("%w", errors.Unwrap(err))
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		return 0, fault.Invalid.Errorf("it is not a regular file; name a fastText .bin")
	}
	open := selection.Open
	if selection.Words == nil && selection.Top == everyWord {
		open = fasttext.OpenBin // which is faster for so many
	}
	model, err := open(file, info.Size())
	if err != nil {
		return 0, fmt.Errorf("%w; no vectors were written", err)
	}
	return model.Unknown(), model.WriteVec(ctx, w)
}
