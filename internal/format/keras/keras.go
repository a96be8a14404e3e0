// Package keras reads the models that Keras 2 saves in HDF5, whole or as
// weights alone, and recognises BILMA among them.
//
//	/                    attributes keras_version and model_config
//	/model_weights       attribute layer_names; the root itself if there are only weights
//	/model_weights/L     attribute weight_names, and a dataset for each
//	/optimizer_weights   likewise, if the model was compiled
//
// It decodes and runs none of the code that a model may hold.
package keras

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/format/hdf5"
)

// A Model is what a file holds.
type Model struct {
	Version   string // of Keras
	Config    string // JSON for ParseConfig; empty if there are only weights
	Layers    []Layer
	Optimizer []*hdf5.Dataset
	Missing   []string // the layers and weights that are listed but absent
	Partial   bool     // some layer or weight lies in a part that was not read
}

// A Layer has its weights in Keras's order.
type Layer struct {
	Name    string
	Weights []*hdf5.Dataset
}

// topLevel is the group of the weights that belong to no layer.
const topLevel = "top_level_model_weights"

// Read finds the model in a file. Even with an error, it has any Config.
func Read(file *hdf5.File) (*Model, error) {
	root, group := file.Root, file.Root
	if weights := root.Children["model_weights"]; weights != nil {
		group = weights
	}
	m := &Model{
		Version: strings.Join(root.Attributes["keras_version"], ""),
		Config:  strings.Join(root.Attributes["model_config"], ""),
		Partial: root.Partial,
	}
	names, ok := list(group, "layer_names")
	if !ok {
		return m, errors.New("it is HDF5, but no list of Keras 2 layers was found in it")
	}
	seen := map[*hdf5.Object]bool{}
	for _, name := range names {
		if layer := m.find(group, name, "the layer "+name); layer != nil && !seen[layer] {
			seen[layer] = true
			m.Layers = append(m.Layers, Layer{name, m.weights(layer, "the layer "+name)})
		}
	}
	if top := group.Children[topLevel]; top != nil && len(top.Children) > 0 {
		m.Layers = append(m.Layers, Layer{topLevel, m.weights(top, "the model")})
	}
	if optimizer := root.Children["optimizer_weights"]; optimizer != nil {
		m.Optimizer = m.weights(optimizer, "the optimizer")
	}
	return m, nil
}

// list reads a list of names, which Keras splits into numbered attributes when it is long.
func list(o *hdf5.Object, attribute string) (names []string, ok bool) {
	if names, ok = o.Attributes[attribute]; ok {
		return names, true
	}
	for i := 0; ; i++ {
		part, ok := o.Attributes[attribute+strconv.Itoa(i)]
		if !ok {
			return names, i > 0
		}
		names = append(names, part...)
	}
}

func (m *Model) weights(group *hdf5.Object, owner string) (weights []*hdf5.Dataset) {
	names, ok := list(group, "weight_names")
	if !ok {
		m.lack(!group.Partial, "the list of weights of "+owner)
	}
	for _, name := range names {
		what := "the weight " + name + " of " + owner
		switch o := m.find(group, name, what); {
		case o == nil:
		case o.Dataset == nil:
			m.lack(!o.Partial, what)
		default:
			weights = append(weights, o.Dataset)
		}
	}
	return weights
}

func (m *Model) find(group *hdf5.Object, path, what string) *hdf5.Object {
	o, known := group.Find(path)
	if o == nil {
		m.lack(known, what)
	}
	return o
}

func (m *Model) lack(known bool, what string) {
	if known {
		m.Missing = append(m.Missing, what)
	} else {
		m.Partial = true
	}
}

// Weights lists the weights of every layer, each once, by path.
func (m *Model) Weights() []*hdf5.Dataset {
	weights := map[*hdf5.Dataset]bool{}
	for _, layer := range m.Layers {
		for _, w := range layer.Weights {
			weights[w] = true
		}
	}
	return slices.SortedFunc(maps.Keys(weights), func(a, b *hdf5.Dataset) int { return strings.Compare(a.Path, b.Path) })
}

// Elements counts the values in some weights.
func Elements(weights []*hdf5.Dataset) (total int64) {
	for _, w := range weights {
		total += w.Shape.Elements()
	}
	return total
}
