package pytorch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/pickle"
	"github.com/ingeotec/acervo/internal/format/tensor"
	"github.com/ingeotec/acervo/internal/release"
)

var (
	ruleTruncated = check.CutShortRule("pytorch/truncated", "A PyTorch file ends too soon.", "copy or download it again")
	ruleCorrupt   = check.ErrorRule("pytorch/corrupt", "The file is not as torch.save writes one, fails a checksum, or lacks the values of a tensor.",
		"copy it again, or save the weights as safetensors")
	ruleCode = check.ErrorRule("pytorch/code", "The file's pickle names something that weights do not need, and so can run code when it is loaded.",
		"save the weights alone, best as safetensors; if the model loads without the file, as without training_args.bin, list it in "+release.IgnoreFile)
	ruleNaN = check.ErrorRule("pytorch/not-finite", "A tensor holds NaN or infinity.",
		"training diverged or the file is damaged: use an earlier checkpoint")

	// Rules are those that Inspect applies, besides the engine's.
	Rules = []*check.Rule{ruleTruncated, ruleCorrupt, ruleCode, ruleNaN}
)

// Inspect reads a file whose pickles may import only the names that are needed.
// If it can be read, it gets tensor.Facts, and its tensors are returned.
func Inspect(f *check.File, needed func(pickle.Name) bool) []tensor.Named {
	var saved File
	var err error
	switch head, _ := f.Reader.Peek(check.HeadSize); {
	case startsAsZip(head):
		err = saved.ReadZip(f.RandomAccess(), f.Size)
	case startsAsLegacy(head):
		err = saved.ReadLegacy(f.Reader)
	case check.StartsAsPickle(head):
		f.Add(check.RulePickle, 0, "the file is a Python pickle that torch.save did not write, which can run any code when it is loaded")
		return nil
	default:
		err = errors.New("it starts as neither of the layouts that torch.save writes")
	}

	if foreign := slices.DeleteFunc(saved.Names, needed); len(foreign) > 0 {
		f.Add(ruleCode, 0, "loading it would import %s", listed(foreign))
	}
	switch {
	case errors.Is(err, ErrTruncated):
		f.Add(ruleTruncated, 0, "%v", err)
	case err != nil:
		f.Add(ruleCorrupt, 0, "%v", err)
	default:
		return reportTensors(f, saved.Tensors)
	}
	return nil
}

func listed(names []pickle.Name) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%.80q", name)
	}
	return words.Some(quoted)
}

func reportTensors(f *check.File, tensors []Tensor) (named []tensor.Named) {
	type view struct {
		storage *Storage
		offset  int64
	}
	facts := tensor.Facts{Tensors: len(tensors)}
	counted := map[view]bool{} // tied weights count once
	for _, t := range tensors {
		named = append(named, t.Named)
		if counted[view{t.Storage, t.Offset}] {
			continue
		}
		counted[view{t.Storage, t.Offset}] = true
		facts.Parameters += min(t.Shape.Elements(), t.Storage.Size) // a view may repeat its values
		if t.Storage.NonFinite > 0 && !t.IsMask() {
			f.Add(ruleNaN, 0, "the tensor %.80q has NaN or infinity in %s of its values", t.Name, humanize.Comma(t.Storage.NonFinite))
		}
	}
	f.Facts = facts
	return named
}
