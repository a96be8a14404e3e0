package check

import (
	"errors"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/safetensors"
)

var (
	ruleSafetensorsTruncated = errorRule("safetensors/truncated", "The file holds less than its header promises.", "copy or download it again")
	ruleSafetensorsHeader    = errorRule("safetensors/header",
		"The header is malformed, repeats a key, or has tensors that do not cover the data exactly.", "save it again with the safetensors library")
	ruleSafetensorsPadded = warningRule("safetensors/padded", "White space comes before the header's JSON, which the format forbids.",
		"save it again with the safetensors library")
	ruleSafetensorsNaN = errorRule("safetensors/not-finite", "A tensor holds NaN or infinity.",
		"training diverged or the file is damaged: use an earlier checkpoint")
	ruleSafetensorsBlank = warningRule("safetensors/blank", "The file has no tensors, or none with a value other than zero.",
		"save the model again after loading its trained weights")
)

var safetensorsChecker = checker{inspect: inspectSafetensors, gate: gateParameters}

func inspectSafetensors(f *file) {
	header, err := safetensors.ReadHeader(f.r, f.Size)
	switch {
	case errors.Is(err, safetensors.ErrTruncated):
		f.add(ruleSafetensorsTruncated, 0, "%v", err)
		return
	case err != nil:
		f.add(ruleSafetensorsHeader, 0, "%v", err)
		return
	case header.Padded:
		f.add(ruleSafetensorsPadded, 0, "the header does not start with {")
	}
	f.facts.Tensors = len(header.Tensors)
	buffer, blank := make([]byte, 256<<10), true
	for _, t := range header.Tensors {
		f.facts.Parameters += t.Shape.Elements()
		float, known := t.Float()
		if !known {
			f.add(ruleNotInspected, 0, "the tensor %.80q has the dtype %.20q, whose values are not read", t.Name, t.DType)
		}
		summary, err := float.Scan(f.r, t.Size(), buffer)
		if err != nil {
			f.add(ruleSafetensorsTruncated, 0, "the file ends inside the tensor %.80q", t.Name)
			return
		}
		if summary.NonFinite > 0 {
			f.add(ruleSafetensorsNaN, 0, "the tensor %.80q has NaN or infinity in %s of its values", t.Name, humanize.Comma(summary.NonFinite))
		}
		blank = blank && summary.AllZero
	}
	if blank {
		f.add(ruleSafetensorsBlank, 0, "it has %d tensors, and no value other than zero", len(header.Tensors))
	}
}
