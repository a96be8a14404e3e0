package transformers

import (
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/format/tensor"
)

// weights is the sketch of a file of tensors, or of all the shards of a model.
type weights struct {
	Names      bounded.Packed[uint32] `json:"names"` // their hashes, in order
	Embedding  *tensor.Named          `json:"embedding,omitempty"`
	Classifier *tensor.Named          `json:"classifier,omitempty"`
	Layers     int64                  `json:"layers,omitempty"` // of the encoder, if there is one
}

// A model with a head puts one more word before its base's names, as in bert.encoder.layer.0.
var (
	embeddingName  = lazy.Regexp(`^(\w+\.)?((embeddings\.)?(word|tok)_embeddings|embed_tokens|embed_in|wte|shared)\.weight$`)
	classifierName = lazy.Regexp(`^(classifier|classifier\.out_proj|classification_head\.out_proj|score)\.weight$`)
	layerName      = lazy.Regexp(`^(\w+\.)?(encoder\.|transformer\.)?(layer|layers|h|block)\.(\d{1,6})\.`)
)

func hashOf(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) }

// keepWeights leaves a sketch of a file's tensors, unless it could not be read.
func keepWeights(f *check.File, tensors []tensor.Named) {
	if f.Facts == nil {
		return
	}
	var w weights
	for _, t := range tensors {
		w.Names = append(w.Names, hashOf(t.Name))
		switch layer := layerName().FindStringSubmatch(t.Name); {
		case layer != nil && layer[1] != "decoder.":
			number, _ := strconv.ParseInt(layer[4], 10, 64)
			w.Layers = max(w.Layers, number+1)
		case len(t.Shape) != 2:
		case embeddingName().MatchString(t.Name) && w.Embedding == nil:
			w.Embedding = &t
		case classifierName().MatchString(t.Name):
			w.Classifier = &t
		}
	}
	slices.Sort(w.Names)
	f.Sketch = w
}

func (w *weights) has(name string) bool {
	_, found := slices.BinarySearch(w.Names, hashOf(name))
	return found
}

// add takes in the shapes of a shard.
func (w *weights) add(shard *weights) {
	if w.Embedding == nil {
		w.Embedding = shard.Embedding
	}
	if w.Classifier == nil {
		w.Classifier = shard.Classifier
	}
	w.Layers = max(w.Layers, shard.Layers)
}
