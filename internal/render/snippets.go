package render

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/ingeotec/acervo/internal/release"
)

// A Snippet is some lines to paste.
type Snippet struct {
	Tool     string
	Language string // "sh" or "python"
	Code     string
}

// Loads returns the ways to open an artifact, or a cell of many. Some formats have none.
func (p Published) Loads(a release.Artifact) []Snippet {
	return append(p.datasetLoads(a), p.downloadedLoads(a)...)
}

// downloadedLoads returns the ways to open what has been downloaded.
func (p Published) downloadedLoads(a release.Artifact) []Snippet {
	format := p.Formats.Of(p.Definition, a.Cell)
	// A mixed folder is opened whole, and any other file by itself.
	if isFolder := strings.HasSuffix(a.Path, "/"); isFolder != format.Mixed || strings.Contains(a.Path, "*") {
		return nil
	}
	var snippets []Snippet
	for _, loader := range format.Loaders {
		if loader.Suits != nil && !loader.Suits(a.Facts) {
			continue
		}
		snippets = append(snippets, Snippet{Tool: loader.Tool, Language: "python", Code: fmt.Sprintf(loader.Code, path.Join(p.Folder(), a.Path))})
	}
	return snippets
}

var plainWord = regexp.MustCompile(`^[\w%+,:./-]+$`)

// shell makes text one word, for a POSIX shell and for Python's shlex.
func shell(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
