package transformers

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
)

// settings are a JSON object whose keys and types differ from one architecture to the next.
type settings map[string]json.RawMessage

// setting returns the value under the first of the keys that has one of that type.
func setting[T any](s settings, keys ...string) (value T, key string) {
	for _, key := range keys {
		var found *T
		if json.Unmarshal(s[key], &found) == nil && found != nil {
			return *found, key
		}
	}
	return value, ""
}

func (s settings) text(key string) string {
	text, _ := setting[string](s, key)
	return text[:min(len(text), 200)]
}

// has reports whether a key is there and holds something.
func (s settings) has(key string) bool {
	value, _ := setting[any](s, key)
	if object, ok := value.(map[string]any); ok {
		return len(object) > 0
	}
	return value != nil
}

// A size is a number in a config, and the key that gives it. It is unknown if Key is empty.
type size struct {
	Key   string `json:"key,omitempty"`
	Value int64  `json:"value,omitempty"`
}

func (s settings) size(keys ...string) size {
	value, key := setting[int64](s, keys...)
	return size{key, value}
}

// A config is the sketch of a config.json: what it says that the weights are like.
type config struct {
	ModelType  string `json:"model_type"`
	Vocabulary size   `json:"vocabulary"`
	Width      size   `json:"width"` // of the embedding
	Layers     size   `json:"layers"`
	Labels     size   `json:"labels"`
	// Altered says that code or quantization may give the weights other shapes than these.
	Altered bool `json:"altered,omitempty"`
}

func inspectSettings(f *check.File, place string) {
	var s settings
	if !decode(f, &s) {
		return
	}
	for _, key := range []string{"auto_map", "custom_pipelines"} {
		if s.has(key) {
			f.Add(ruleRemoteCode, 0, "%s names code that trust_remote_code would run", key)
		}
	}
	if path.Base(place) == configName {
		f.Sketch = configOf(s)
	}
	switch place {
	case configName:
		f.Facts = Facts{Library: libraryTransformers, ModelType: s.text("model_type"), Architecture: architectureOf(s)}
	case adapterName:
		f.Facts = Facts{Library: libraryPEFT, BaseModel: s.text("base_model_name_or_path")}
	}
}

func configOf(s settings) config {
	c := config{
		ModelType:  s.text("model_type"),
		Vocabulary: s.size("vocab_size"),
		Width:      s.size("embedding_size", "word_embed_proj_dim", "hidden_size", "d_model", "n_embd", "n_embed", "dim"),
		Layers:     s.size("encoder_layers", "num_layers", "n_layer", "n_layers", "num_hidden_layers"),
		Altered:    s.has("auto_map") || s.has("quantization_config") || s.has("quantization"),
	}
	if strings.HasSuffix(architectureOf(s), "Classification") {
		c.Labels = labelsOf(s)
	}
	return c
}

func labelsOf(s settings) size {
	if count := s.size("num_labels"); count.Key != "" {
		return count
	}
	if labels, key := setting[settings](s, "id2label"); key != "" {
		return size{key, int64(len(labels))}
	}
	return size{"the default of num_labels", 2}
}

func architectureOf(s settings) string {
	classes, _ := setting[[]string](s, "architectures")
	if len(classes) == 0 {
		return ""
	}
	return classes[0][:min(len(classes[0]), 200)]
}

// modules is the sketch of a modules.json: the folders that sentence-transformers loads.
type modules []string

func inspectModules(f *check.File) {
	var listed []settings
	if !decode(f, &listed) {
		return
	}
	folders := modules{}
	for _, module := range listed[:min(len(listed), 100)] {
		// Normalize has nothing to save, and a release keeps no empty folder.
		if folder := module.text("path"); folder != "" && !strings.HasSuffix(module.text("type"), ".Normalize") {
			folders = append(folders, folder)
		}
	}
	for _, module := range listed {
		if class := module.text("type"); !strings.HasPrefix(class, "sentence_transformers.") {
			f.Add(ruleRemoteCode, 0, "the module %.80q is code that loading would import", class)
		}
	}
	f.Sketch = folders
	f.Facts = Facts{Library: librarySentences}
}
