package transformers

import (
	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/format/pickle"
	"github.com/ingeotec/acervo/internal/format/pytorch"
)

// settingsClass matches the data classes and enumerations in which training
// libraries keep their settings, and a script's own subclass of them.
var settingsClass = lazy.Regexp(`^(__main__|(transformers|accelerate|trl|peft|sentence_transformers)(\.[a-z]\w*)*)\.` +
	`([A-Z]\w*(Arguments|Args|Config|Strategy|Type|Names|Option|Samplers|Plugin)|PartialState)$`)

// trainerNeeds reports whether a name belongs in the pickles that a Trainer saves
// beside a model: its arguments, and the state of its optimizer and its random numbers.
func trainerNeeds(name pickle.Name) bool {
	switch name {
	case "argparse.Namespace", "datetime.timedelta", "pathlib.PosixPath", "pathlib._local.PosixPath", "pathlib.WindowsPath",
		"collections.Counter", "__builtin__.set", "builtins.set", "_codecs.encode", "numpy.ndarray", "numpy.dtype",
		"numpy.core.multiarray._reconstruct", "numpy._core.multiarray._reconstruct",
		"numpy.core.multiarray.scalar", "numpy._core.multiarray.scalar":
		return true
	}
	return pytorch.WeightsNeed(name) || settingsClass().MatchString(string(name))
}
