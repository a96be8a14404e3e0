package transformers

import (
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
)

// AutoModel would drop the model's head, so the class is the one that the config names.
// For a model of text, the processor is its tokenizer.
const loadModel = `import transformers
folder = %q
config = transformers.AutoConfig.from_pretrained(folder)
model = getattr(transformers, (config.architectures or ["AutoModel"])[0]).from_pretrained(folder)
processor = transformers.AutoProcessor.from_pretrained(folder)`

var loaders = []check.Loader{
	loader(libraryTransformers, loadModel),
	loader(libraryPEFT, "from peft import PeftModel\nmodel = PeftModel.from_pretrained(base_model, %q)"),
	loader(librarySentences, "from sentence_transformers import SentenceTransformer\nmodel = SentenceTransformer(%q)"),
}

func loader(library, code string) check.Loader {
	suits := func(facts release.Facts) bool { return release.FactsAs[Facts](facts).Library == library }
	return check.Loader{Tool: library, Code: code, Suits: suits}
}
