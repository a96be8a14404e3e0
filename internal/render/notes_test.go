package render

import (
	"html"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

func TestNotesStayTextInMarkdown(t *testing.T) {
	const notes = "Title\n===\n---\n\n# one\n- two\n1. three\n> four\n```\n<script>x</script>\n<!-- /acervo:resources -->\n" +
		"![a](b) *c* {{ site }} {% d %}\n\n[e]: f\n| g |\n|---|"
	escaped := MarkdownLines(notes)
	var page strings.Builder
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(escaped), &page); err != nil {
		t.Fatal(err)
	}
	text := strings.NewReplacer("<p>", "", "</p>", "\n", "<br>", "").Replace(page.String())
	if strings.Contains(text, "<") || strings.Contains(escaped, "{") || strings.TrimSpace(html.UnescapeString(text)) != notes {
		t.Errorf("the notes became\n%s", &page)
	}
}
