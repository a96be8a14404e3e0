package transformers

import (
	"path"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

// The names that the libraries look for.
const (
	cardName      = "README.md"
	configName    = "config.json"
	adapterName   = "adapter_config.json"
	modulesName   = "modules.json"
	tokenizerName = "tokenizer.json"
)

var (
	// Each may have a variant, as in model.fp16.safetensors, and a shard's number.
	weightsName = lazy.Regexp(`^(model|pytorch_model|adapter_model)([.-].*)?\.(safetensors|bin)$`)
	shardNumber = lazy.Regexp(`-\d{5}-of-\d{5}`)
	indexName   = lazy.Regexp(`^(\w+)\.(safetensors|bin)\.index(\.[\w-]+)?\.json$`)

	settingsName = lazy.Regexp(`^((adapter|generation|tokenizer|preprocessor|processor|video_preprocessor|sentence_bert)_config|` +
		`config|config_sentence_transformers|special_tokens_map|added_tokens)\.json$`)
	trainerName      = lazy.Regexp(`^(training_args\.bin|(optimizer|scheduler|scaler)\.(pt|bin)|rng_state(_\d+)?\.pth)$`)
	checkpointFolder = lazy.Regexp(`(^|/)(checkpoint-\d+|last-checkpoint)/`)
)

func hasExtension(place string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(place)))
}

// isModelFolder reports whether the files of these names are a saved model. One that lacks its weights is for check to report.
func isModelFolder(names []string) bool {
	has := func(name string) bool { return slices.Contains(names, name) }
	hasParts := slices.ContainsFunc(names, isWeights) || has(tokenizerName) || slices.ContainsFunc(names, indexName().MatchString)
	return has(adapterName) || has(configName) && hasParts || has(modulesName) && has("config_sentence_transformers.json")
}

// isReadWeights reports whether a file is weights that the libraries load and this package reads.
func isReadWeights(place string) bool {
	return weightsName().MatchString(path.Base(place))
}

// isOtherWeights reports whether a file is weights for another framework.
func isOtherWeights(place string) bool {
	return hasExtension(place, ".h5", ".keras", ".msgpack", ".onnx", ".onnx_data", ".gguf", ".tflite", ".ot", ".npz")
}

// isPickled reports whether a file's name says that it is loaded as a pickle.
func isPickled(place string) bool {
	return hasExtension(place, ".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib") ||
		hasExtension(place, ".bin") && (isReadWeights(place) || isTrainerState(place))
}

func isTrainerState(place string) bool { return trainerName().MatchString(path.Base(place)) }

// isWeights reports whether a file holds a model's weights, as against its settings or the remains of its training.
func isWeights(place string) bool {
	if isTrainerState(place) || checkpointFolder().MatchString(place) {
		return false
	}
	return isOtherWeights(place) || hasExtension(place, ".safetensors", ".bin", ".pt", ".pth", ".ckpt")
}

// isForResuming reports whether a file serves only to go on with the training.
func isForResuming(place string) bool {
	return checkpointFolder().MatchString(place) || isTrainerState(place) && path.Base(place) != "training_args.bin"
}

// unsharded returns the name that weights would have in one file, given that of a shard or of their index.
func unsharded(name string) string {
	if parts := indexName().FindStringSubmatch(name); parts != nil {
		return parts[1] + parts[3] + "." + parts[2]
	}
	return shardNumber().ReplaceAllString(name, "")
}
