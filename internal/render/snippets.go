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

// Downloads returns the ways to fetch an artifact. Each leaves it at its path
// in the release, under the current folder.
func (p Published) Downloads(a release.Artifact) []Snippet {
	return []Snippet{
		{"curl", "sh", fmt.Sprintf("curl -fL --create-dirs -o %s %s\necho %s | sha256sum -c",
			shell(a.Path), shell(p.FileURL(a.Path)), shell(a.Digest.String()+"  "+a.Path))},
		{"hf", "sh", fmt.Sprintf("HF_ENDPOINT=%s hf download acervo/%s %s --revision %s --local-dir .",
			shell(p.Base), p.Collection, shell(a.Path), p.Release)},
	}
}

// Fetches returns the ways to download several artifacts, which the flags pick for `acervo pull`.
// Each fills a folder of its own, since a release has a README.md and so may the reader.
func (p Published) Fetches(artifacts []release.Artifact, flags []string) []Snippet {
	folder := p.Collection + "-" + p.Release
	pull := []string{"acervo pull", p.Release, "--from", shell(p.Base), "--to", folder}
	if p.Collection != collection.Default {
		pull = append(pull, "--collection", p.Collection)
	}
	for _, flag := range flags {
		pull = append(pull, shell(flag))
	}
	pull = append(pull, "--key", p.Index.Key())

	hf := fmt.Sprintf("HF_ENDPOINT=%s hf download acervo/%s", shell(p.Base), p.Collection)
	sums := "curl -fsSL " + shell(p.FileURL(release.SumsFile))
	fetch := fmt.Sprintf("%s | cut -c67- | while read -r file; do\n  curl -fL --create-dirs -o %s/\"$file\" %s\"${file// /%%20}\"\ndone", sums, folder, shell(p.FileURL("")))
	if len(artifacts) < len(p.Artifacts) {
		var lines []string
		for _, a := range artifacts {
			hf += " " + shell(a.Path)
			lines = append(lines, fmt.Sprintf("  -o %s %s", shell(folder+"/"+a.Path), shell(p.FileURL(a.Path))))
		}
		fetch = "curl -fL --create-dirs \\\n" + strings.Join(lines, " \\\n")
	}
	return []Snippet{
		{"acervo", "sh", strings.Join(pull, " ")},
		{"hf", "sh", fmt.Sprintf("%s --revision %s --local-dir %s", hf, p.Release, folder)},
		{"curl", "sh", fmt.Sprintf("%s\n(cd %s && %s | sha256sum -c --ignore-missing)", fetch, folder, sums)},
	}
}

// Loads returns the ways to open an artifact that has been downloaded. Some formats have none.
func (p Published) Loads(a release.Artifact) []Snippet {
	python := func(tool, code string) Snippet { return Snippet{tool, "python", fmt.Sprintf(code, a.Path)} }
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
