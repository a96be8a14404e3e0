package keras

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

// A Config is a model's description of its layers.
type Config struct {
	Layers []Spec // the model's own, in order
	All    []Spec // every object with a class, at any depth
}

// A Spec is the class and the settings of a layer, or of a part of one.
type Spec struct {
	Class, Name string
	// settings differ for each class, and custom classes have their own.
	settings map[string]any
}

// pythonValue matches a string, or one of the bare words that Python writes and JSON lacks.
var pythonValue = lazy.Regexp(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// ParseConfig reads a Model's Config as Python would, which is how a loader sees it.
func ParseConfig(text string) (*Config, error) {
	text = pythonValue().ReplaceAllStringFunc(text, func(value string) string {
		if value[0] == '"' {
			return value
		}
		return "null"
	})
	var tree any
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		return nil, err
	}
	model, ok := specOf(tree)
	if !ok {
		return nil, errors.New("it names no class")
	}
	c := new(Config)
	layers, _ := model.settings["layers"].([]any)
	for _, layer := range layers {
		if spec, ok := specOf(layer); ok {
			c.Layers = append(c.Layers, spec)
		}
	}
	c.gather(tree)
	return c, nil
}

func specOf(node any) (spec Spec, ok bool) {
	object, _ := node.(map[string]any)
	spec.Class, ok = object["class_name"].(string)
	spec.settings, _ = object["config"].(map[string]any)
	spec.Name, _ = spec.settings["name"].(string)
	return spec, ok
}

func (c *Config) gather(node any) {
	if spec, ok := specOf(node); ok {
		c.All = append(c.All, spec)
	}
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			c.gather(child)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			c.gather(node[key])
		}
	}
}

// Int returns a numeric setting, or 0.
func (s Spec) Int(key string) int64 {
	n, _ := s.settings[key].(float64)
	return int64(n)
}

// IsLambda reports whether loading the layer runs Python that the file holds.
func (s Spec) IsLambda() bool { return s.Class == "Lambda" }

// Function returns the TensorFlow function that an op layer calls. Such a layer
// only names its function, where a Lambda layer holds Python's bytecode.
func (s Spec) Function() (name string, ok bool) {
	name, _ = s.settings["function"].(string)
	if s.Class == "TensorFlowOpLayer" {
		node, _ := s.settings["node_def"].(map[string]any)
		op, _ := node["op"].(string)
		return "node." + op, true
	}
	return name, s.Class == "TFOpLambda" || s.Class == "SlicingOpLambda"
}

// has holds settings to the sizes that a layer's weights have.
func (s Spec) has(keys []string, sizes ...int64) error {
	for i, key := range keys {
		if s.Int(key) != sizes[i] {
			return fmt.Errorf("model_config gives the layer %.80s the %s %d, but its weights have %d", s.Name, key, s.Int(key), sizes[i])
		}
	}
	return nil
}

// NeedsWeights reports whether the layer is of a class that surely has weights.
func (s Spec) NeedsWeights() bool {
	return slices.Contains([]string{"Embedding", "Dense", "Encoder", "Conv1D", "Conv2D", "LSTM", "GRU", "MultiHeadAttention"}, s.Class)
}

// Fits holds the weights of an embedding or a dense layer to its settings.
func (s Spec) Fits(l Layer) error {
	switch {
	case s.Class != "Embedding" && s.Class != "Dense":
		return nil
	case len(l.Weights) == 0 || len(l.Weights[0].Shape) != 2:
		return fmt.Errorf("the %s layer %.80s does not start with a matrix", s.Class, s.Name)
	case s.Class == "Embedding":
		return s.has([]string{"input_dim", "output_dim"}, l.Weights[0].Shape...)
	}
	return s.has([]string{"units"}, l.Weights[0].Shape[1])
}
