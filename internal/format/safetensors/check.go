package safetensors

import (
	"errors"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/tensor"
)

var (
	ruleSafetensorsTruncated = check.CutShortRule("safetensors/truncated", "The file holds less than its header promises.", "copy or download it again")
	ruleSafetensorsHeader    = check.ErrorRule("safetensors/header",
		"The header is malformed, repeats a key, or has tensors that do not cover the data exactly.", "save it again with the safetensors library")
	ruleSafetensorsPadded = check.WarningRule("safetensors/padded", "White space comes before the header's JSON, which the format forbids.",
		"save it again with the safetensors library")
	ruleSafetensorsNaN = check.ErrorRule("safetensors/not-finite", "A tensor holds NaN or infinity.",
		"training diverged or the file is damaged: use an earlier checkpoint")
	ruleSafetensorsBlank = check.WarningRule("safetensors/blank", "The file has no tensors, or none with a value other than zero.",
		"save the model again after loading its trained weights")
)

func inspectSafetensors(f *check.File) { Inspect(f) }

// Inspect reads a file. If it is whole, it gets tensor.Facts, and its tensors are returned.
func Inspect(f *check.File) (tensors []tensor.Named) {
	header, err := ReadHeader(f.Reader, f.Size)
	switch {
	case errors.Is(err, ErrTruncated):
		f.Add(ruleSafetensorsTruncated, 0, "%v", err)
		return nil
	case err != nil:
		f.Add(ruleSafetensorsHeader, 0, "%v", err)
		return nil
	case header.Padded:
		f.Add(ruleSafetensorsPadded, 0, "the header does not start with {")
	}
	facts := &tensor.Facts{Tensors: len(header.Tensors)}
	buffer := make([]byte, 256<<10)
	blank := true
	for _, t := range header.Tensors {
		named := tensor.Named{Name: t.Name, Shape: t.Shape}
		tensors = append(tensors, named)
		facts.Parameters += t.Shape.Elements()
		float, known := t.Float()
		if !known {
			f.Add(check.RuleNotInspected, 0, "the tensor %.80q has the dtype %.20q, whose values are not read", t.Name, t.DType)
		}
		summary, err := float.Scan(f.Reader, t.Size(), buffer)
		if err != nil {
			f.Add(ruleSafetensorsTruncated, 0, "the file ends inside the tensor %.80q", t.Name)
			return nil
		}
		if summary.NonFinite > 0 && !named.IsMask() {
			f.Add(ruleSafetensorsNaN, 0, "the tensor %.80q has NaN or infinity in %s of its values", t.Name, humanize.Comma(summary.NonFinite))
		}
		blank = blank && summary.AllZero
	}
	if blank {
		f.Add(ruleSafetensorsBlank, 0, "it has %d tensors, and no value other than zero", len(header.Tensors))
	}
	f.Facts = facts
	return tensors
}
