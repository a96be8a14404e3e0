package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ingeotec/acervo/internal/testbed"
)

// A block is a fenced block of a page of the manual. A word after its
// language, as in "```sh backup", is the name by which scripts follow it.
type block struct {
	language, name, text string
}

var fence = regexp.MustCompile("(?ms)^ *```(\\w*) ?([^\n]*)\n(.*?)^ *```$")

// blocksOf returns the blocks of a page, whose path starts below docs/.
func blocksOf(t testing.TB, page string) []block {
	text, err := os.ReadFile(filepath.Join(testbed.Root(), "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	var blocks []block
	for _, match := range fence.FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, block{language: match[1], name: match[2], text: match[3]})
	}
	return blocks
}

func init() {
	// follow PAGE NAME runs the named block of a page under docs/. For the
	// pages in guides/ it does more, which followGuide describes.
	commands["follow"] = func(ts *testscript.TestScript, neg bool, args []string) {
		page, name := args[0], args[1]
		blocks := blocksOf(testOf(ts), page)
		i := slices.IndexFunc(blocks, func(b block) bool { return b.name == name })
		if i < 0 {
			ts.Fatalf("docs/%s has no block %q", page, name)
		}
		if isGuide(page) {
			followGuide(ts, neg, blocks[i:], slices.Contains(args, "&"))
			return
		}
		if err := ts.Exec("sh", "-ec", blocks[i].text); (err != nil) != neg {
			ts.Fatalf("%s ended with %v", name, err)
		}
	}
}

func TestEveryNamedBlockIsFollowed(t *testing.T) {
	followed := map[string][]string{} // names of blocks, by page
	step := regexp.MustCompile(`(?m)^(?:! )?follow (\S+) (\S+)`)
	scripts, _ := filepath.Glob("testdata/script/*.txtar")
	for _, name := range scripts {
		script, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range step.FindAllStringSubmatch(string(script), -1) {
			followed[match[1]] = append(followed[match[1]], match[2])
		}
	}

	docs := filepath.Join(testbed.Root(), "docs") + "/"
	pages, _ := filepath.Glob(docs + "*/*.md")
	for _, page := range pages {
		page = strings.TrimPrefix(page, docs)
		blocks := blocksOf(t, page)
		if isGuide(page) {
			if steps := stepsOf(t, blocks); !slices.Equal(steps, followed[page]) {
				t.Errorf("docs/%s has the steps %q, but its script follows %q", page, steps, followed[page])
			}
			continue
		}
		for _, b := range blocks {
			if b.name != "" && !slices.Contains(followed[page], b.name) {
				t.Errorf("no script follows the block %q of docs/%s", b.name, page)
			}
		}
	}
}
