package render

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Snippet is some lines to paste.
type Snippet struct {
	Tool     string
	Language string // "sh" or "python"
	Code     string
}

// Loads returns the ways to open an artifact that has been downloaded. Some formats have none.
func (p Published) Loads(a release.Artifact) []Snippet {
	python := func(tool, code string) Snippet {
		return Snippet{tool, "python", fmt.Sprintf(code, p.Folder()+"/"+a.Path)}
	}
	switch p.Definition.FormatOf(a.Cell) {
	case collection.FastTextBin:
		return []Snippet{
			python("fastText", "import fasttext\nmodel = fasttext.load_model(%q)"),
			python("gensim", "from gensim.models.fasttext import load_facebook_vectors\nvectors = load_facebook_vectors(%q)"),
		}
	case collection.FastTextVec:
		return []Snippet{python("gensim", "from gensim.models import KeyedVectors\nvectors = KeyedVectors.load_word2vec_format(%q)")}
	case collection.Vocabulary, collection.Emojis:
		// "null" and "nan" are words.
		return []Snippet{python("pandas", "import pandas as pd\n"+`table = pd.read_csv(%q, sep="\t", keep_default_na=False)`)}
	case collection.TweetIDs, collection.SourceIDs:
		// A float would round them.
		return []Snippet{python("pandas", "import pandas as pd\n"+`table = pd.read_csv(%q, sep="\t", dtype=str)`)}
	case collection.Keras:
		return []Snippet{python("h5py", "import h5py\nweights = h5py.File(%q)")}
	case collection.Safetensors:
		return []Snippet{python("safetensors", "from safetensors.numpy import load_file\ntensors = load_file(%q)")}
	}
	return nil
}

var plainWord = regexp.MustCompile(`^[\w%+,:./-]+$`)

// shell makes text one word, for a POSIX shell and for Python's shlex.
func shell(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
