// Package text reads plain text, such as a licence or a corpus with a sentence
// on each line. It may be gzipped, and have a byte order mark, any line ending
// and lines of any length.
package text

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a file of plain text.
const Name collection.Format = "text"

// Facts describe a text.
type Facts struct {
	Lines int64 `json:"lines"` // that are not empty
}

var (
	ruleBinary = check.ErrorRule("text/binary", "The file holds zero bytes, so it is damaged, or is not text, or is UTF-16 with no byte order mark.",
		"save it as UTF-8, or give it the format bytes")
	ruleEncoding = check.WarningRule("text/encoding", "The text is not UTF-8.", "save it as UTF-8, which other tools will take it to be")
)

// Format is its entry in the table of formats.
var Format = dataset.Guarded(check.Format{
	Name:    Name,
	Version: 2,
	Rules:   []*check.Rule{ruleBinary, ruleEncoding},
	Inspect: inspect,
	Gzip:    true,
	Sniff:   sniff,
	Summary: func(facts release.Facts) []string { return check.Counted(release.FactsAs[Facts](facts).Lines, "line") },
	Loaders: []check.Loader{{Tool: "Python", Code: "text = open(%q, encoding=\"utf-8\").read()"}},
})

func sniff(name string, head []byte) bool {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	named := path.Ext(name) == ".txt" || slices.Contains([]string{"license", "licence", "copying", "notice"}, stem)
	return named && bytes.IndexByte(head, 0) < 0
}

func inspect(f *check.File) {
	head, text := dataset.Head(dataset.Text(f))
	pieces := pieceSplitter{end: dataset.LineEnd(head)}
	scanner := dataset.NewScanner(f, text, pieces.split)

	// A line is vetted as a row of two cells: what may be a tweet's ID, and the rest.
	vetted := dataset.NewTable(f)
	first, rest := vetted.NewField("id"), vetted.NewField("after the ID")

	var facts Facts
	line, starts := int64(1), true
	for scanner.Scan() {
		piece := bytes.TrimSpace(scanner.Bytes())
		if bytes.IndexByte(piece, 0) >= 0 {
			f.Add(ruleBinary, line, "the line holds a zero byte")
			return
		}
		if !dataset.IsUTF8(piece) {
			f.Add(ruleEncoding, line, "the line is not UTF-8")
		}
		if starts && len(piece) > 0 && string(piece) != dataset.EndOfFileMark {
			facts.Lines++
			id, after := cutFirstCell(piece)
			vetted.Vet(first, id, line)
			vetted.Vet(rest, after, line)
		}
		if starts = pieces.endsLine; starts {
			line++
		}
	}
	if !vetted.Stopped(scanner, line) && !vetted.RefusesTweets() {
		f.Vetting.ReachedEnd = true
		f.Facts = facts
	}
}

func cutFirstCell(line []byte) (first, rest []byte) {
	if at := bytes.IndexAny(line, table.Separators); at >= 0 {
		return line[:at], bytes.TrimSpace(line[at+1:])
	}
	return line, nil
}

// maxPiece is the length at which a line is read in pieces.
const maxPiece = 128 << 10

type pieceSplitter struct {
	end      byte
	endsLine bool // the last piece does
}

// split is a bufio.SplitFunc that gives lines, and long ones in pieces of whole letters.
func (s *pieceSplitter) split(data []byte, atEOF bool) (int, []byte, error) {
	at := bytes.IndexByte(data[:min(len(data), maxPiece)], s.end)
	s.endsLine = at >= 0
	switch {
	case s.endsLine:
		return at + 1, data[:at], nil
	case len(data) > maxPiece:
		for at = maxPiece; at > maxPiece-utf8.UTFMax && !utf8.RuneStart(data[at]); {
			at--
		}
		return at, data[:at], nil
	case atEOF && len(data) > 0:
		return len(data), data, nil
	}
	return 0, nil, nil
}
