package card

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/ingeotec/acervo/internal/base/lazy"
)

// A passage is the words of a paragraph, heading or table cell, without markup.
type passage struct {
	text string
	line int // of its start
}

func (p passage) lineAt(offset int) int { return p.line + strings.Count(p.text[:offset], "\n") }

type body struct {
	source    []byte
	firstLine int
	lineEnds  []int
}

// The limits on a card's Markdown. A paragraph of 70 kB reaches the first.
const (
	maxEffort = 1e9
	maxCells  = 200_000
)

// checkEffort refuses Markdown that would take minutes to parse. From each mark
// the parser may scan the rest of a block, and it fills a table's short rows.
func checkEffort(markdown string, line int) error {
	var effort, cells, size, marks, columns int64 // the last three of one block
	for text := range strings.Lines(markdown) {
		if strings.Trim(text, " \t\n") == "" {
			size, marks, columns = 0, 0, 0
		}
		effort -= size * marks
		for _, mark := range " \t\n[]<>*_~`" {
			marks += int64(strings.Count(text, string(mark)))
		}
		size, columns = size+int64(len(text)), max(columns, int64(strings.Count(text, "|")))
		if effort, cells = effort+size*marks, cells+columns; effort > maxEffort || cells > maxCells {
			return &Flaw{NotText, line, "paragraphs or tables are far longer than a card needs"}
		}
		line++
	}
	return nil
}

func (c *Card) readBody(firstLine int) {
	b := body{source: []byte(c.Body), firstLine: firstLine}
	for i, char := range b.source {
		if char == '\n' {
			b.lineEnds = append(b.lineEnds, i)
		}
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(b.source))
	c.findEmptySections(b, document)

	claims := newAudit(c)
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node.(type) {
		case *tables.Table:
			claims.table(b.cells(node))
		case *ast.Paragraph, *ast.TextBlock, *ast.Heading, *tables.TableCell:
			p := b.passage(node)
			if found, offset := placeholderIn(p.text); found != "" {
				c.flag(Placeholder, p.lineAt(offset), "the text holds the placeholder %s", found)
			}
			// A cell of one word is a heading or a figure, which table has read.
			if node.Kind() != tables.KindTableCell || strings.Contains(p.text, " ") {
				claims.prose(p)
			}
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
}

func (b body) passage(block ast.Node) (p passage) {
	if block.Lines().Len() > 0 {
		before, _ := slices.BinarySearch(b.lineEnds, block.Lines().At(0).Start)
		p.line = b.firstLine + before
	}
	var words strings.Builder
	_ = ast.Walk(block, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if t, ok := node.(*ast.Text); ok && entering {
			words.Write(t.Value(b.source))
			if t.SoftLineBreak() || t.HardLineBreak() {
				words.WriteByte('\n')
			}
		}
		return ast.WalkContinue, nil
	})
	p.text = words.String()
	return p
}

func (b body) cells(table ast.Node) (rows [][]passage) {
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []passage
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, b.passage(cell))
		}
		rows = append(rows, cells)
	}
	return rows
}

// findEmptySections flags each heading with nothing under it, not even a lesser heading.
func (c *Card) findEmptySections(b body, document ast.Node) {
	var shown []ast.Node
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		html, ok := node.(*ast.HTMLBlock)
		if comment := ok && html.HTMLBlockType == ast.HTMLBlockType2; !comment && node.Kind() != ast.KindThematicBreak {
			shown = append(shown, node)
		}
	}
	if len(shown) == 0 {
		c.flag(EmptySection, 0, "the card has no text")
	}
	for i, node := range shown {
		heading, ok := node.(*ast.Heading)
		if !ok {
			continue
		}
		if i+1 < len(shown) {
			if next, ok := shown[i+1].(*ast.Heading); !ok || next.Level > heading.Level {
				continue
			}
		}
		p := b.passage(heading)
		c.flag(EmptySection, p.line, "the section %.80q is empty", p.text)
	}
}

var (
	placeholder = lazy.Regexp(`(?:^|[^\pL\pN_])(TBF|TBD|TBA|TODO|FIXME|(?i:tbf|tbd|\[?more information needed\]?|lorem ipsum|to be filled)|\{\{[ \w.|]+\}\})(?:$|[^\pL\pN_])`)
	shouting    = lazy.Regexp(`^TODO \p{Lu}{2,}(?:$|\PL)`)
)

// placeholderIn returns the first text that stands in for words yet to be written.
func placeholderIn(text string) (found string, offset int) {
	for _, at := range placeholder().FindAllStringSubmatchIndex(text, -1) {
		// Among other capitals, TODO is the Spanish for "all".
		if !shouting().MatchString(text[at[2]:]) {
			return text[at[2]:at[3]], at[2]
		}
	}
	return "", 0
}

func isPlaceholder(text string) bool {
	found, _ := placeholderIn(text)
	return found != ""
}
