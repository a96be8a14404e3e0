package keras

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/hdf5"
	"github.com/ingeotec/acervo/internal/format/tensor"
)

const saveAgain = "save the model again with Keras"

var (
	ruleHDF5Truncated = check.ErrorRule("hdf5/truncated", "The file is shorter than its superblock says.", "copy or download it again")
	ruleHDF5Corrupt   = check.ErrorRule("hdf5/corrupt", "The file is not HDF5, or its groups, attributes or tensors are damaged.",
		"copy it again, or "+saveAgain)
	ruleHDF5External = check.ErrorRule("hdf5/external", "A link or a tensor leads to another file, which a loader would read from its own machine.",
		saveAgain+", all in one file")
	ruleHDF5Odd = check.WarningRule("hdf5/unusual", "The file has bytes after its end, a soft link or overlapping tensors, none of which Keras writes.", saveAgain)

	ruleKerasMissing = check.ErrorRule("keras/missing-weights", "A layer or weight is listed but absent, or was never written.", saveAgain)
	ruleKerasNaN     = check.ErrorRule("keras/not-finite", "A weight holds NaN or infinity.",
		"training diverged or the file is damaged: use an earlier checkpoint")
	ruleKerasLambda = check.ErrorRule("keras/lambda", "A Lambda layer, or an op layer that reaches files or Python, runs code when the model is loaded or used.",
		"replace it with a built-in layer or a class of your own, and save the model again")
	ruleKerasOp = check.WarningRule("keras/op-layer", "An op layer calls a TensorFlow function other than the two that BILMA uses.",
		"make sure that the function is harmless")
	ruleKerasShape = check.ErrorRule("keras/shape", "The shapes of the weights disagree with each other or with model_config.", saveAgain)
	ruleKerasZero  = check.WarningRule("keras/zero-weights", "A kernel or an embedding is zero throughout, as in a collapsed or unfilled model.",
		"check the training, and save the trained model")
	ruleKerasOptimizer = check.WarningRule("keras/optimizer", "The optimizer's state holds NaN or infinity, so training cannot resume from it.",
		"save the model with include_optimizer=False")
	ruleKerasUnlisted = check.WarningRule("keras/unlisted", "A tensor belongs to no layer and not to the optimizer.", saveAgain)
)

func inspectKeras(f *check.File) {
	h5, ok := openHDF5(f)
	if !ok {
		return
	}
	model, err := Read(h5)
	config := checkConfig(f, model)
	if err != nil {
		f.Add(check.RuleNotInspected, 0, "%v", err)
		return
	}
	for _, what := range model.Missing {
		f.Add(ruleKerasMissing, 0, "%.300s is missing", what)
	}
	checkWeights(f, h5, model)
	if model.Partial || len(model.Missing) > 0 {
		return // figures and shapes would be those of half a model
	}
	weights := model.Weights()
	facts := &Facts{
		Facts: tensor.Facts{Parameters: Elements(weights), Tensors: len(weights)},
		Network: &Network{
			Keras:           model.Version[:min(len(model.Version), 32)],
			Layers:          len(model.Layers),
			WeightsOnly:     model.Config == "",
			OptimizerValues: Elements(model.Optimizer),
		},
	}
	f.Facts = facts
	if len(weights) == 0 {
		f.Add(ruleKerasMissing, 0, "the model has no weights")
	}
	if config != nil {
		checkLayers(f, model, config)
	}
	checkBILMA(f, facts, model, config)
}

func openHDF5(f *check.File) (*hdf5.File, bool) {
	h5, err := hdf5.Open(f.RandomAccess(), f.Size)
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		f.Add(check.RuleNotInspected, 0, "%v", err)
	case errors.Is(err, hdf5.ErrTruncated):
		f.Add(ruleHDF5Truncated, 0, "%v", err)
	case err != nil:
		f.Add(ruleHDF5Corrupt, 0, "%v", err)
	}
	if err != nil {
		return nil, false
	}
	for _, part := range h5.Unread {
		f.Add(check.RuleNotInspected, 0, "%s", part)
	}
	for _, name := range h5.External {
		f.Add(ruleHDF5External, 0, "%.200q lies in another file", name)
	}
	for _, name := range h5.SoftLinks {
		f.Add(ruleHDF5Odd, 0, "%.200q is a soft link, which was not followed", name)
	}
	if h5.Excess > 0 {
		f.Add(ruleHDF5Odd, 0, "%s bytes follow the end that the superblock gives", humanize.Comma(h5.Excess))
	}
	return h5, true
}

func checkWeights(f *check.File, h5 *hdf5.File, model *Model) {
	summaries, overlapping, err := h5.Scan(f.RandomAccess())
	if err != nil {
		f.Add(ruleHDF5Truncated, 0, "the file ends inside a tensor")
		return
	}
	for _, d := range overlapping {
		f.Add(ruleHDF5Odd, 0, "%.200q overlaps another tensor, so its values were not read", d.Path)
	}
	listed := map[*hdf5.Dataset]bool{}
	for _, w := range model.Weights() {
		listed[w] = true
		switch name, summary := path.Base(w.Path), summaries[w]; {
		case w.Unwritten:
			f.Add(ruleKerasMissing, 0, "the weight %.200q was never written", w.Path)
		case summary.NonFinite > 0:
			f.Add(ruleKerasNaN, 0, "the weight %.200q has NaN or infinity in %s of its values", w.Path, humanize.Comma(summary.NonFinite))
		case summary.AllZero && (strings.Contains(name, "kernel") || strings.Contains(name, "embeddings")):
			f.Add(ruleKerasZero, 0, "the weight %.200q is all zeros", w.Path)
		}
	}
	for _, d := range model.Optimizer {
		listed[d] = true
		if summaries[d].NonFinite > 0 {
			f.Add(ruleKerasOptimizer, 0, "%.200q holds NaN or infinity", d.Path)
		}
	}
	for _, d := range h5.Datasets {
		if !listed[d] && !model.Partial && len(model.Missing) == 0 {
			f.Add(ruleKerasUnlisted, 0, "the tensor %.200q is listed nowhere", d.Path)
		}
	}
}

// unsafeOp matches the TensorFlow functions that reach files or Python.
var unsafeOp = lazy.Regexp(`(^|\.)(io|raw_ops|gfile|data|print|py_func|py_function|numpy_function|(read|write)_file|load_\w*library)($|\.)|^node\..*(PyFunc|File|Save|Restore|Print)`)

// checkConfig looks for code in the model's description, and returns that if there is one.
func checkConfig(f *check.File, model *Model) *Config {
	if model.Config == "" {
		return nil
	}
	config, err := ParseConfig(model.Config)
	if err != nil {
		f.Add(check.RuleNotInspected, 0, "model_config does not parse (%v), so it was not searched for Lambda layers", err)
		return nil
	}
	for _, spec := range config.All {
		switch function, isOp := spec.Function(); {
		case spec.IsLambda():
			f.Add(ruleKerasLambda, 0, "the layer %.80q is a Lambda, whose Python code runs when the model is loaded", spec.Name)
		case isOp && unsafeOp().MatchString(function):
			f.Add(ruleKerasLambda, 0, "the layer %.80q calls %.80q, which reaches files or Python", spec.Name, function)
		case isOp && !slices.Contains([]string{"__operators__.getitem", "compat.v1.squeeze"}, function):
			f.Add(ruleKerasOp, 0, "the layer %.80q calls %.80q", spec.Name, function)
		}
	}
	return config
}

func checkLayers(f *check.File, model *Model, config *Config) {
	layers := map[string]Layer{}
	for _, layer := range model.Layers {
		layers[layer.Name] = layer
	}
	for _, spec := range config.Layers {
		if layer := layers[spec.Name]; spec.NeedsWeights() && len(layer.Weights) == 0 {
			f.Add(ruleKerasMissing, 0, "model_config has the %s layer %.80q, but the file has no weights for it", spec.Class, spec.Name)
		} else if err := spec.Fits(layer); err != nil {
			f.Add(ruleKerasShape, 0, "%v", err)
		}
	}
}
