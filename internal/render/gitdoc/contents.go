package gitdoc

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/unicode/norm"
)

// Contents are what a reader of a page can follow or look up.
type Contents struct {
	Links  []string     // as written, in order
	Tables [][][]string // rows of cells; the first row is the header
}

var htmlDocument = regexp.MustCompile(`(?is)^\s*(<\?xml.*?>\s*)?(<!--.*?-->\s*)*<(!doctype\s+html|html|head|body)\b`)

// Read takes the links and tables from a page in Markdown, or in the HTML that a site makes of it.
func Read(source []byte) (Contents, error) {
	if !htmlDocument.Match(source[:min(len(source), 4096)]) {
		source = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(source))) // goldmark knows no lone CR
		// The HTML is never shown, and links in raw HTML count too.
		markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
		var converted bytes.Buffer
		if err := markdown.Convert(source, &converted); err != nil {
			return Contents{}, err
		}
		source = converted.Bytes()
	}
	root, err := html.Parse(bytes.NewReader(source))
	if err != nil {
		return Contents{}, err
	}
	var c Contents
	for node := range root.Descendants() {
		switch node.DataAtom {
		case atom.A:
			for _, attribute := range node.Attr {
				if attribute.Key == "href" {
					c.Links = append(c.Links, strings.TrimSpace(attribute.Val))
				}
			}
		case atom.Table:
			if rows := rowsOf(node); len(rows) > 0 {
				c.Tables = append(c.Tables, rows)
			}
		}
	}
	return c, nil
}

func rowsOf(table *html.Node) (rows [][]string) {
	for section := range table.ChildNodes() {
		for row := range section.ChildNodes() {
			if row.DataAtom != atom.Tr {
				continue
			}
			var cells []string
			for cell := range row.ChildNodes() {
				if cell.Type == html.ElementNode {
					cells = append(cells, textOf(cell))
				}
			}
			rows = append(rows, cells)
		}
	}
	return rows
}

func textOf(cell *html.Node) string {
	var text strings.Builder
	for node := range cell.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return strings.Join(strings.Fields(norm.NFC.String(text.String())), " ")
}
