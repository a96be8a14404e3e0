// Package gitdoc reads and rewrites a Markdown document that people keep in git,
// which the manual calls a page in git.
//
// A block is the text between two markers:
//
//	<!-- acervo:resources -->
//	<!-- /acervo:resources -->
//
// Blocks are acervo's to write. Every other byte is the page's authors', and
// stays as it is, but for links to files that acervo has taken over. Markers
// that stand in code are examples, and mark nothing.
package gitdoc

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tableast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/ingeotec/acervo/internal/base/fault"
)

const byteOrderMark = "\ufeff"

var marker = regexp.MustCompile(`(?i)<!--[ \t]*(/?)[ \t]*acervo[ \t]*:[ \t]*([\w-]+)[ \t]*-->`)

// A span is a range of a page's bytes.
type span struct{ start, end int }

func (s span) holds(offset int) bool { return s.start <= offset && offset < s.end }

// A place is where a block's text goes.
type place struct {
	span
	block   string
	adopted bool // a table that has no markers yet
}

// A typedTable is a table outside every block.
type typedTable struct {
	span
	header []string
}

// A document is a page with the places of its blocks.
type document struct {
	name   string
	source []byte
	code   []span
	places []place
	tables []typedTable
}

func parse(name string, source []byte) (*document, error) {
	if bytes.IndexByte(source, 0) >= 0 {
		return nil, fault.Invalid.Errorf("%s is not text in UTF-8, which is what GitHub Pages reads; save it so", name)
	}
	d := &document{name: name, source: source}
	code, tables := outline(source)
	d.code = code
	if err := d.findMarkers(code); err != nil {
		return nil, err
	}
	d.tables = slices.DeleteFunc(tables, func(t typedTable) bool {
		return slices.ContainsFunc(d.places, func(p place) bool { return p.start < t.end && t.start < p.end })
	})
	return d, nil
}

// outline finds a page's code, in order, and the tables that are not part of a list or a quotation.
func outline(source []byte) (code []span, tables []typedTable) {
	reader := text.NewReader(source)
	if bytes.HasPrefix(source, []byte(byteOrderMark)) {
		reader.Advance(len(byteOrderMark))
	}
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(reader)
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
				code = append(code, span{line.Start, line.Stop})
			}
		case *ast.Text:
			if node.Parent().Kind() == ast.KindCodeSpan {
				code = append(code, span{node.Segment.Start, node.Segment.Stop})
			}
		case *tableast.Table:
			if table, ok := tableAt(source, node); ok && node.Parent() == root {
				tables = append(tables, table)
			}
		}
		return ast.WalkContinue, nil
	})
	return code, tables
}

// tableAt measures a table from the start of its first line to the end of its
// last, without that line's end.
func tableAt(source []byte, node *tableast.Table) (t typedTable, ok bool) {
	for cell := node.FirstChild().FirstChild(); cell != nil; cell = cell.NextSibling() {
		t.header = append(t.header, strings.Trim(string(cell.Lines().Value(source)), "*_` \t"))
		if cell.Lines().Len() > 0 && !ok {
			t.start, ok = bytes.LastIndexByte(source[:cell.Lines().At(0).Start], '\n')+1, true
		}
	}
	if t.start == 0 && bytes.HasPrefix(source, []byte(byteOrderMark)) {
		t.start = len(byteOrderMark)
	}
	next, lines := t.start, node.ChildCount()+1 // the rule under the header is no child
	for line := range bytes.Lines(source[t.start:]) {
		// GitHub reads a sentence right under a table as a row, but it is the author's text and must stay.
		if lines == 0 || !bytes.Contains(line, []byte("|")) {
			break
		}
		lines--
		t.end = next + len(bytes.TrimRight(line, "\r\n"))
		next += len(line)
	}
	return t, ok && t.end > t.start
}

func (d *document) findMarkers(code []span) error {
	var open *place
	for _, at := range marker.FindAllSubmatchIndex(d.source, -1) {
		for len(code) > 0 && code[0].end <= at[0] {
			code = code[1:]
		}
		if len(code) > 0 && code[0].holds(at[0]) {
			continue
		}
		closes, name := at[3] > at[2], strings.ToLower(string(d.source[at[4]:at[5]]))
		switch {
		case open == nil && closes:
			return d.errorf(at[0], "the %s block ends here, and never began; add %s above it", name, opening(name))
		case open == nil:
			open = &place{span: span{start: at[1]}, block: name}
		case closes && name == open.block:
			open.end = at[0]
			d.places = append(d.places, *open)
			open = nil
		default:
			return d.unclosed(open)
		}
	}
	if open != nil {
		return d.unclosed(open)
	}
	return nil
}

func (d *document) unclosed(p *place) error {
	return d.errorf(p.start, "the %s block begins here, and never ends; add %s below it", p.block, closing(p.block))
}

func (d *document) errorf(offset int, format string, args ...any) error {
	return fault.Invalid.Errorf("%s:%d: %s", d.name, d.line(offset), fmt.Sprintf(format, args...))
}

func (d *document) line(offset int) int { return 1 + bytes.Count(d.source[:offset], []byte("\n")) }

func opening(block string) string { return "<!-- acervo:" + block + " -->" }
func closing(block string) string { return "<!-- /acervo:" + block + " -->" }

func (d *document) has(block string) bool {
	return slices.ContainsFunc(d.places, func(p place) bool { return p.block == block })
}

// adopt makes a block, unless the page has it, of the one table that matches.
func (d *document) adopt(block string, matches func(header []string) (ok bool, foreign []string)) error {
	if d.has(block) {
		return nil
	}
	for _, table := range d.tables {
		ok, foreign := matches(table.header)
		if !ok {
			continue
		}
		if d.has(block) {
			return d.errorf(table.start, "this table and the one at line %d both look like the %s table; put %s and %s around the right one",
				d.line(d.places[len(d.places)-1].start), block, opening(block), closing(block))
		}
		if len(foreign) > 0 {
			return d.errorf(table.start, "the %s table would lose its column %q; move that elsewhere, or put %s and %s around the table to let it go",
				block, foreign[0], opening(block), closing(block))
		}
		d.places = append(d.places, place{table.span, block, true})
	}
	return nil
}

// rewrite returns the page with new text in the blocks that texts names, and
// the names of those that changed.
func (d *document) rewrite(texts map[string]string) (page []byte, changed []string) {
	slices.SortFunc(d.places, func(a, b place) int { return cmp.Compare(a.start, b.start) })
	done := 0
	for _, p := range d.places {
		body, ok := texts[p.block]
		if !ok {
			continue
		}
		// Without blank lines, GitHub Pages reads a table and a marker as one paragraph.
		body = "\n\n" + strings.Trim(body, "\n") + "\n\n"
		if p.adopted {
			body = opening(p.block) + body + closing(p.block)
		}
		body = strings.ReplaceAll(body, "\n", d.lineEnd(p.start))
		if body != string(d.source[p.start:p.end]) && !slices.Contains(changed, p.block) {
			changed = append(changed, p.block)
		}
		page = append(page, d.source[done:p.start]...)
		page = append(page, body...)
		done = p.end
	}
	return append(page, d.source[done:]...), changed
}

// lineEnd returns the end of the line that holds an offset, or else of the last line that has one.
func (d *document) lineEnd(offset int) string {
	end := bytes.LastIndexByte(d.source, '\n')
	if i := bytes.IndexByte(d.source[offset:], '\n'); i >= 0 {
		end = offset + i
	}
	if end > 0 && d.source[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
