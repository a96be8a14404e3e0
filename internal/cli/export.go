package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/fasttext"
)

func (a *app) exportCommand() *cobra.Command {
	vec := &cobra.Command{
		Use:     "vec MODEL.bin",
		Short:   "Write a fastText model's word vectors as text, exactly as fastText does",
		Example: "  acervo export vec MX-32d.bin --out MX-32d.vec\n  acervo export vec MX-32d.bin | head",
		Args:    takes(1, 1),
	}
	out := vec.Flags().StringP("out", "o", "", "write this `FILE`, whole or not at all, in place of standard output")
	vec.RunE = func(cmd *cobra.Command, args []string) error {
		if err := a.exportVec(cmd.Context(), args[0], *out); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return nil
	}
	return parent("export", "Write a model in another format", vec)
}

func (a *app) exportVec(ctx context.Context, name, out string) error {
	file, err := os.Open(name)
	if err != nil {
		return fault.Invalid.Errorf("%w", errors.Unwrap(err))
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fault.Invalid.Errorf("it is not a regular file; name a fastText .bin")
	}
	if existing, err := os.Stat(out); err == nil && (os.SameFile(info, existing) || !existing.Mode().IsRegular()) {
		return fault.Invalid.Errorf("--out %s is the model itself, or not a regular file; name the .vec to write", out)
	}
	model, err := fasttext.OpenBin(file, info.Size())
	if err != nil {
		return fmt.Errorf("%w; no vectors were written", err)
	}
	if out == "" {
		return model.WriteVec(ctx, a.stdout)
	}
	return durable.Write(out, 0o644, func(w io.Writer) error { return model.WriteVec(ctx, w) })
}
