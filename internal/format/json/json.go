// Package json reads a file that is one JSON value, such as a map of labels or
// an array of records. It may be gzipped, and have a byte order mark, and the NaN
// and Infinity that Python writes.
//
// It refuses a string or a record longer than dataset.MaxRow, and nesting more than 10,000 deep.
package json

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/format/jsonl"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a JSON file.
const Name collection.Format = "json"

// Facts describe a JSON file.
type Facts struct {
	// Entries counts the elements of the outermost array, or the keys of the outermost object.
	Entries int64 `json:"entries"`
}

var (
	ruleSyntax    = check.ErrorRule("json/syntax", "The file is not one JSON value.", "write it again with a JSON library")
	ruleTruncated = check.CutShortRule("json/truncated", "The file ends within its value.", "copy or download it again")
)

// Format is its entry in the table of formats.
var Format = dataset.Guarded(check.Format{
	Name:    Name,
	Version: 3,
	Rules:   []*check.Rule{ruleSyntax, ruleTruncated, dataset.RuleEncoding, dataset.RulePastLimit},
	Inspect: inspect,
	Gzip:    true,
	Sniff:   check.HasSuffix(".json"),
	Summary: func(facts release.Facts) []string {
		return check.Counted(release.FactsAs[Facts](facts).Entries, "entry")
	},
	Loaders: []check.Loader{{Tool: "Python", Code: "import json\nvalue = json.load(open(%q, \"rb\"))"}},
})

var errTooLong = errors.New("a string or a record is longer than 64 MiB")

// A walker goes through a value in bounded memory. It takes the objects in the
// outer arrays for a table's rows, so that they are vetted for tweet text.
type walker struct {
	text    io.Reader
	read    int64 // bytes of text
	lines   int64 // ended in those
	decoder *jsontext.Decoder
	rows    *jsonl.Rows
	records int64
	garbled bool // some string is not UTF-8
}

// Read gives the decoder its text, until it holds too much of it.
func (w *walker) Read(p []byte) (int, error) {
	if w.read-w.decoder.InputOffset() > dataset.MaxRow {
		return 0, errTooLong
	}
	n, err := w.text.Read(p)
	w.read += int64(n)
	w.lines += countLines(p[:n])
	return n, err
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte("\n"))) }

// lineAt returns the line of a byte that the decoder has not yet passed.
func (w *walker) lineAt(offset int64) int64 {
	unread := w.decoder.UnreadBuffer()
	before := min(max(offset-w.decoder.InputOffset(), 0), int64(len(unread)))
	return 1 + w.lines - countLines(unread[before:])
}

func inspect(f *check.File) {
	table := dataset.NewTable(f)
	w := &walker{text: transform.NewReader(dataset.Text(f), new(finiteNumbers)), rows: jsonl.NewRows(table)}
	// To find repeated keys would take memory for all of them.
	w.decoder = jsontext.NewDecoder(w, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

	entries, err := w.walk()
	if table.RefusesTweets() {
		return
	}
	if w.garbled {
		f.Add(dataset.RuleEncoding, 0, "a string is not UTF-8")
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errTooLong):
		f.Add(dataset.RulePastLimit, 0, "%v", errTooLong)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		f.Add(ruleTruncated, 0, "the file ends before its value does")
	case isSyntax:
		f.Add(ruleSyntax, w.lineAt(syntax.ByteOffset), "at byte %d: %.100v", syntax.ByteOffset+1, syntax.Err)
	case err != nil:
		f.Add(ruleSyntax, 0, "%v", err)
	default:
		f.Vetting.ReachedEnd = true
		f.Facts = Facts{entries}
	}
}

// walk reads the whole text, and counts the entries of its value.
func (w *walker) walk() (entries int64, err error) {
	for started := false; !started || w.decoder.StackDepth() > 0; started = true {
		if w.decoder.StackDepth() > 0 {
			container, length := w.decoder.StackIndex(1)
			if entries = length; container == '{' {
				entries = length / 2 // keys and values are both counted
			}
		}
		if err := w.step(); err != nil {
			return 0, err
		}
	}
	if _, err := w.decoder.ReadToken(); err == nil {
		return 0, errors.New("a second value follows the first; if each line is one, give it the format jsonl")
	} else if !errors.Is(err, io.EOF) {
		return 0, err
	}
	return entries, nil
}

// step reads a record, a string or a number, or else one bracket.
func (w *walker) step() error {
	container, _ := w.decoder.StackIndex(w.decoder.StackDepth())
	next := w.decoder.PeekKind()
	isRecord := next == '{' && container == '['
	if !isRecord && next != '"' {
		_, err := w.decoder.ReadToken()
		return err
	}
	value, err := w.decoder.ReadValue()
	if err != nil {
		return err
	}
	w.garbled = w.garbled || !dataset.IsUTF8(value)
	if isRecord {
		w.records++
		_ = w.rows.Add(value, w.records) // it is valid JSON, though it may be no sound row
	}
	return nil
}
