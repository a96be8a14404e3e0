package transformers

import (
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check"
)

// families are the values of model_type whose tensors are known to follow their
// config as fitConfig expects. Others may have reasons not to, and get a warning.
var families = strings.Fields(`
	albert bart bert big_bird bloom camembert cohere convbert deberta deberta-v2 distilbert electra ernie falcon
	gemma gemma2 gemma3_text gpt2 gpt_bigcode gpt_neo gpt_neox gptj granite llama longformer longt5 m2m_100 mbart
	megatron-bert mistral mixtral modernbert mpnet mt5 olmo olmo2 opt pegasus phi phi3 qwen2 qwen2_moe qwen3 qwen3_moe
	roberta roformer smollm3 stablelm starcoder2 t5 umt5 vit wav2vec2 whisper xglm xlm-roberta`)

// certainly returns the rule for a misfit: the given one, or a warning if the model may intend it.
func (c *config) certainly(rule *check.Rule) *check.Rule {
	if c.Altered || !slices.Contains(families, c.ModelType) {
		return ruleDoubtful
	}
	return rule
}

func (m model) fitConfig(c *config, w *weights) {
	compare := func(want size, got int64, format string, args ...any) {
		if want.Key != "" && want.Value != got {
			args = append([]any{want.Key, humanize.Comma(want.Value)}, args...)
			m.file(configName).Add(c.certainly(ruleConfig), 0, "%s gives %s, but "+format, args...)
		}
	}
	const hasShape = "the tensor %.80q has the shape %s"
	if t := w.Embedding; t != nil {
		compare(c.Vocabulary, t.Shape[0], hasShape, t.Name, t.Shape)
		if !c.Altered { // quantization packs several values into one
			compare(c.Width, t.Shape[1], hasShape, t.Name, t.Shape)
		}
	}
	if t := w.Classifier; t != nil {
		compare(c.Labels, t.Shape[0], hasShape, t.Name, t.Shape)
	}
	if w.Layers > 0 {
		compare(c.Layers, w.Layers, "the weights have %s", words.Count(w.Layers, "layer"))
	}
}

// tokenizerNames are in the order in which transformers prefers them.
var tokenizerNames = []string{tokenizerName, "vocab.json", "vocab.txt"}

func (m model) hasTokenizer() bool {
	return slices.ContainsFunc(m.files, func(it *check.Item) bool {
		name := m.nameOf(it)
		return slices.Contains(tokenizerNames, name) || name == "tokenizer_config.json" || hasExtension(name, ".model", ".spm")
	})
}

func (m model) fitTokenizer(ctx context.Context, c *config, w *weights) error {
	if w.Embedding == nil {
		return nil
	}
	if !m.hasTokenizer() && m.folder == "" && !m.cell.Broke(ruleNoTokenizer) {
		m.cell.Add(ruleNoTokenizer, 0, "it has no %s, nor another tokenizer's files", tokenizerName)
	}
	i := slices.IndexFunc(tokenizerNames, func(name string) bool { return m.file(name) != nil })
	if i < 0 {
		return nil
	}
	file := m.file(tokenizerNames[i])
	t, err := sketchOf[tokenizer](ctx, file)
	if t == nil {
		return err
	}
	// Embeddings are often padded to a round size, but not by this much.
	const mostPadding = 4096
	rows := w.Embedding.Shape[0]
	report := func(rule *check.Rule, what string, needed int64) {
		file.Add(rule, 0, "%s %s, but the tensor %.80q has %s rows", what, humanize.Comma(needed), w.Embedding.Name, humanize.Comma(rows))
	}
	switch {
	case t.Rows > rows:
		report(c.certainly(ruleTokenizer), "its IDs reach", t.Rows-1)
	case t.SpecialRows > rows:
		report(ruleDoubtful, "the IDs of its special tokens reach", t.SpecialRows-1)
	case max(t.Rows, t.SpecialRows) < min(rows/2, rows-mostPadding):
		report(ruleDoubtful, "its IDs reach only", max(t.Rows, t.SpecialRows)-1)
	}
	return nil
}
