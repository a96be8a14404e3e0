// Package parquet reads Parquet files with the parquet-go library: every page
// of every column, in any codec and encoding that pyarrow writes.
//
// A file is "PAR1", row groups, a footer in Thrift, the footer's length and
// "PAR1" again. A row group has a chunk for each leaf of the schema, and a chunk
// is a run of pages, each behind a Thrift header.
//
// The library allocates what headers ask for, so they are held to the limits in
// limits.go before it sees them.
package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// Name is the format of a Parquet file. Its facts are dataset.Facts.
const Name collection.Format = "parquet"

const magic = "PAR1"

var (
	ruleTruncated = check.CutShortRule("parquet/truncated", "The file lacks the footer with which Parquet ends.",
		"copy it again, or close the writer before the program ends")
	ruleCorrupt = check.ErrorRule("parquet/corrupt", "The file is not Parquet, or its footer or one of its pages cannot be decoded, or they disagree.",
		"copy or export it again")
)

// Format is its entry in the table of formats.
var Format = dataset.Format(check.Format{
	Name:       Name,
	Version:    3,
	Rules:      []*check.Rule{ruleTruncated, ruleCorrupt},
	Inspect:    inspect,
	Magic:      startsAsParquet,
	Sniff:      func(name string, _ []byte) bool { return path.Ext(name) == ".parquet" || path.Ext(name) == ".pq" },
	Layout:     layOut,
	MediaTypes: map[string]string{".parquet": "application/vnd.apache.parquet"},
	Loaders: []check.Loader{
		dataset.Loader("parquet"),
		{Tool: "pandas", Code: "import pandas\ntable = pandas.read_parquet(%q)"},
	},
})

// startsAsParquet looks for the magic and the first field of a page's header or of the footer.
func startsAsParquet(head []byte) bool { return bytes.HasPrefix(head, []byte(magic+"\x15")) }

func inspect(f *check.File) {
	if head, _ := f.Reader.Peek(len(magic)); string(head) != magic {
		f.Add(ruleCorrupt, 0, "the file does not start as Parquet does")
		return
	}
	table := dataset.NewTable(f)
	facts, err := read(f, table)
	if err == nil {
		table.Finish(facts)
		return
	}
	switch {
	case errors.Is(err, errTruncated):
		f.Add(ruleTruncated, 0, "%v", err)
	case errors.Is(err, errPastLimit):
		f.Add(dataset.RulePastLimit, 0, "%v", err)
	default:
		f.Add(ruleCorrupt, 0, "%.300v", err)
	}
	table.RefusesTweets()
}

func read(f *check.File, table *dataset.Table) (facts dataset.Facts, err error) {
	defer recoverInto(&err)
	file, err := open(f.RandomAccess(), f.Size)
	if err != nil {
		return facts, err
	}
	largestPage, err := vetPages(f.RandomAccess(), file)
	if err != nil {
		return facts, err
	}

	r := &reader{file: f, table: table, leaves: leavesOf(file.Root(), table), largestPage: largestPage}
	for i, group := range file.RowGroups() {
		if err := r.readGroup(group); err != nil {
			return facts, fmt.Errorf("row group %d, %w", i+1, err)
		}
	}
	if table.Rows() != file.NumRows() {
		return facts, fmt.Errorf("the footer promises %d rows, and the row groups hold %d", file.NumRows(), table.Rows())
	}
	showFirstRows(r.leaves, table)
	return dataset.Facts{Columns: columnsOf(file)}, nil
}

// recoverInto turns a panic into an error. The library panics on some malformed schemas and pages.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("it cannot be decoded: %v", cause)
	}
}

func open(r io.ReaderAt, size int64) (_ *parquet.File, err error) {
	defer recoverInto(&err)
	if err := vetFooter(r, size); err != nil {
		return nil, err
	}
	return parquet.OpenFile(r, size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(boundedCodecs()...))
}

// window is how many rows are hashed at a time. pyarrow's row groups are no
// longer by default, so that only one column's page is in memory.
const window = 1 << 20

type reader struct {
	file        *check.File
	table       *dataset.Table
	leaves      []*leaf
	largestPage int64

	hashes  []uint64 // of the rows in a window
	digests [runLength]uint64
}

// Pages of these sizes are unpacked one ahead, on another core. Smaller ones
// do not repay the goroutine, and larger ones would double the memory.
const (
	minPageAhead = 256 << 10
	maxPageAhead = 16 << 20
)

func (r *reader) openPages(chunk parquet.ColumnChunk) parquet.Pages {
	if r.largestPage < minPageAhead || r.largestPage > maxPageAhead {
		return chunk.Pages()
	}
	return parquet.AsyncPages(recoveringPages{chunk.Pages()})
}

// recoveringPages may be read by a goroutine that does not recover from a panic.
type recoveringPages struct{ parquet.Pages }

func (p recoveringPages) ReadPage() (_ parquet.Page, err error) {
	defer recoverInto(&err)
	return p.Pages.ReadPage()
}

func (r *reader) readGroup(group parquet.RowGroup) error {
	var cursors []*cursor
	for i, chunk := range group.ColumnChunks() {
		cursors = append(cursors, &cursor{leaf: r.leaves[i], reader: r, chunk: chunk})
	}
	defer func() {
		for _, c := range cursors {
			c.close()
		}
	}()
	isID := func(c *cursor) bool { return r.table.MayHoldIDs(c.field) }
	ids := slices.DeleteFunc(slices.Clone(cursors), func(c *cursor) bool { return !isID(c) })
	cursors = slices.Concat(ids, slices.DeleteFunc(cursors, isID))

	for left := group.NumRows(); left > 0; left -= window {
		rows := int(min(left, window))
		r.hashes = slices.Grow(r.hashes[:0], rows)[:rows]
		clear(r.hashes)
		for _, c := range cursors {
			if err := c.read(r.hashes, left <= window); err != nil {
				return fmt.Errorf("column %.60q: %w", c.name(), err)
			}
		}
		for _, hash := range r.hashes {
			r.table.AddRow(hash)
		}
	}
	return nil
}
