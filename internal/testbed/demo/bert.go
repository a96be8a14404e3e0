package demo

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/ingeotec/acervo/internal/format/safetensors"
	"github.com/ingeotec/acervo/internal/format/tensor"
)

const (
	hiddenSize = 16
	maxTokens  = 64
)

// classifier returns the files of a one-layer BERT that knows the given words, by name.
func classifier(words []word, chance *rand.Rand) map[string][]byte {
	tokens := []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}
	for _, w := range words {
		tokens = append(tokens, w.text)
	}
	labelsByID := map[int]string{}
	for id, label := range labels {
		labelsByID[id] = label
	}
	id2label, err := json.Marshal(labelsByID)
	must(err)
	return map[string][]byte{
		"config.json":           fmt.Appendf(nil, bertConfig, len(tokens), hiddenSize, maxTokens, id2label),
		"model.safetensors":     bertWeights(int64(len(tokens)), chance),
		"tokenizer_config.json": fmt.Appendf(nil, tokenizerConfig, maxTokens),
		"vocab.txt":             []byte(strings.Join(tokens, "\n") + "\n"),
	}
}

// bertWeights returns every tensor of BertForSequenceClassification, as a safetensors file.
func bertWeights(tokens int64, chance *rand.Rand) []byte {
	tensors := map[string]safetensors.Tensor{}
	var data []byte
	add := func(name string, shape ...int64) {
		start, count := int64(len(data)), int64(1)
		for _, side := range shape {
			count *= side
		}
		for range count {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(chance.Float32()-0.5))
		}
		tensors[name] = safetensors.Tensor{DType: "F32", Shape: tensor.Shape(shape), Offsets: []int64{start, int64(len(data))}}
	}
	addLayer := func(name string, shape ...int64) {
		add(name+".weight", shape...)
		add(name+".bias", shape[0])
	}

	add("bert.embeddings.word_embeddings.weight", tokens, hiddenSize)
	add("bert.embeddings.position_embeddings.weight", maxTokens, hiddenSize)
	add("bert.embeddings.token_type_embeddings.weight", 2, hiddenSize)
	addLayer("bert.embeddings.LayerNorm", hiddenSize)
	const encoder = "bert.encoder.layer.0."
	for _, name := range []string{"query", "key", "value"} {
		addLayer(encoder+"attention.self."+name, hiddenSize, hiddenSize)
	}
	addLayer(encoder+"intermediate.dense", hiddenSize, hiddenSize)
	for _, name := range []string{"attention.output", "output"} {
		addLayer(encoder+name+".dense", hiddenSize, hiddenSize)
		addLayer(encoder+name+".LayerNorm", hiddenSize)
	}
	addLayer("bert.pooler.dense", hiddenSize, hiddenSize)
	addLayer("classifier", int64(len(labels)), hiddenSize)

	header, err := json.Marshal(tensors)
	must(err)
	file := binary.LittleEndian.AppendUint64(nil, uint64(len(header)))
	file = append(file, header...)
	return append(file, data...)
}

const bertConfig = `{
  "architectures": ["BertForSequenceClassification"],
  "model_type": "bert",
  "vocab_size": %[1]d,
  "hidden_size": %[2]d,
  "intermediate_size": %[2]d,
  "num_hidden_layers": 1,
  "num_attention_heads": 2,
  "max_position_embeddings": %[3]d,
  "id2label": %[4]s
}
`

const tokenizerConfig = `{
  "tokenizer_class": "BertTokenizer",
  "do_lower_case": false,
  "model_max_length": %d
}
`
