package docs

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var repository = os.DirFS("..")

// An outline is where a page links to, and the anchors of its own headings.
type outline struct {
	links, anchors []string
}

func outlineOf(source []byte) outline {
	var o outline
	seen := map[string]int{}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			o.links = append(o.links, string(node.Destination))
		case *ast.Image:
			o.links = append(o.links, string(node.Destination))
		case *ast.Heading:
			anchor := anchorOf(string(node.Lines().Value(source)))
			repeats := seen[anchor]
			seen[anchor]++
			if repeats > 0 {
				anchor = fmt.Sprintf("%s-%d", anchor, repeats)
			}
			o.anchors = append(o.anchors, anchor)
		}
		return ast.WalkContinue, nil
	})
	return o
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// anchorOf returns the anchor that GitHub gives a heading.
func anchorOf(heading string) string {
	return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

// resolve returns an error if a link on the page from leads to no file, or to no heading in it.
func resolve(files fs.FS, from, link string) error {
	target, err := url.Parse(link)
	if err != nil || target.IsAbs() {
		return err
	}
	name := from
	if target.Path != "" {
		name = path.Join(path.Dir(from), target.Path)
	}
	if target.Fragment == "" {
		_, err := fs.Stat(files, name)
		return err
	}
	source, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	if !slices.Contains(outlineOf(source).anchors, target.Fragment) {
		return fmt.Errorf("%s has no heading #%s", name, target.Fragment)
	}
	return nil
}

func linksOf(t *testing.T, page string) []string {
	source, err := fs.ReadFile(repository, page)
	if err != nil {
		t.Fatal(err)
	}
	return outlineOf(source).links
}

func manualPages(t *testing.T) []string {
	pages, err := fs.Glob(repository, "docs/*/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	return pages
}

func TestBrokenLinksAreNoticed(t *testing.T) {
	files := fstest.MapFS{"site/a.md": {Data: []byte("# `pull`, again\n# `pull`, again\n```\n# code\n```\n")}}
	for link, sound := range map[string]bool{
		"a.md": true, "#pull-again": true, "../site/a.md#pull-again-1": true, "https://example.org/b.md": true,
		"b.md": false, "#code": false, "a.md#pull-again-2": false,
	} {
		if err := resolve(files, "site/a.md", link); (err == nil) != sound {
			t.Errorf("%s: got %v", link, err)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range append(manualPages(t), "README.md", "CHANGELOG.md") {
		for _, link := range linksOf(t, page) {
			if err := resolve(repository, page, link); err != nil {
				t.Errorf("%s links to %s: %v", page, link, err)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	links := linksOf(t, "README.md")
	for _, page := range manualPages(t) {
		if !slices.Contains(links, page) {
			t.Errorf("README.md does not link to %s", page)
		}
	}
}

func TestPagesNamedInCodeExist(t *testing.T) {
	mention := regexp.MustCompile(`\bdocs/[\w/-]+\.md(#[\w-]+)?`)
	// These are pages of a user's repository.
	foreign := []string{"docs/README.md", "docs/index.md"}
	skipped := []string{".git", "bin", "dist", "testdata"}

	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(skipped, entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular() || path.Ext(name) == ".md":
			return nil
		}
		source, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		for _, link := range mention.FindAllString(string(source), -1) {
			if err := resolve(repository, ".", link); err != nil && !slices.Contains(foreign, link) {
				t.Errorf("%s names %s: %v", name, link, err)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
