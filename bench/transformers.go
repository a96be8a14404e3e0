package main

import (
	"os"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/testbed"
)

func init() { suites["transformers"] = transformersSuite }

const saveModel = `
import sys, tokenizers, torch, transformers
config = transformers.LlamaConfig(vocab_size=32000, hidden_size=2048, intermediate_size=5632, num_hidden_layers=17, num_attention_heads=32)
with torch.device("meta"):
    model = transformers.LlamaForCausalLM(config).bfloat16()
model.to_empty(device="cpu")
values = (torch.randn(32000 * 2048) / 50).bfloat16()
for i, weight in enumerate(model.parameters()):
    weight.data.copy_(values[:weight.numel()].roll(i).view_as(weight))
model.save_pretrained(sys.argv[1], safe_serialization=sys.argv[2] == "safetensors")
words = tokenizers.models.WordLevel({f"w{i}": i for i in range(32000)}, unk_token="w0")
transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizers.Tokenizer(words)).save_pretrained(sys.argv[1])
`

const loadModel = `
import sys, torch, transformers
model = transformers.AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype="auto")
assert all(torch.isfinite(weight).all() for weight in model.state_dict().values())
`

const modelDefinition = "name: bench\nkinds: [{name: model, format: transformers, path: model/}]\n"

// transformersSuite times `check` of a Llama with a billion weights in
// bfloat16, with every rule and digest, beside PyTorch loading it and testing
// that it is finite. Both are whole processes, so the peer's time includes its
// imports. The weights are in one file, which only one core can hash.
func transformersSuite(b *bench) {
	python, err := testbed.FindLabPython()
	b.check(err)
	definition := filepath.Join(b.scratch(), "bench.yaml")
	b.check(os.WriteFile(definition, []byte(modelDefinition), 0o644))

	for _, layout := range []string{"safetensors", "pytorch_model.bin"} {
		dir := b.input("llama-"+layout, func(dir string) {
			b.time(b.command(python, "-c", saveModel, filepath.Join(dir, "model"), layout))
		})
		b.warm(dir)
		b.compare("`check` of a 2 GB model folder, in "+layout, "PyTorch loading and testing it", "2x, in under 300 MB",
			func() timing { return b.time(b.acervo("check", dir, "--collection", definition)) },
			func() timing { return b.time(b.command(python, "-c", loadModel, filepath.Join(dir, "model"))) })
	}
}
