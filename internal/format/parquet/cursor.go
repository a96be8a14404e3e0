package parquet

import (
	"bytes"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/ingeotec/acervo/internal/format/dataset"
)

var (
	errFewRows  = errors.New("its pages hold fewer rows than the footer promises")
	errManyRows = errors.New("its pages hold more rows than the footer promises")
	errNotUTF8  = errors.New("a string is not UTF-8")
)

// A cursor goes through the entries of a column chunk. An entry is a value or a
// null, and in a column of lists a row has several.
type cursor struct {
	*leaf
	*reader
	chunk parquet.ColumnChunk
	pages parquet.Pages

	page       parquet.Page
	left       run      // of the page
	values     values   // of the page, or of its dictionary
	dictionary []uint64 // the digests of its values

	row   int    // of the last entry, within the window
	place uint64 // tells that entry from the others in its row
}

// A run is some entries that follow each other in a page.
type run struct {
	entries     int
	repetitions []byte // a level for each entry, of which 0 starts a row; nil if each does
	definitions []byte // a level for each entry, of which the highest is a value; nil if each is

	firstValue, values int     // among the page's
	indices            []int32 // of all the page's values in its dictionary, if it has one
}

// runLength is the most entries that are taken at a time.
const runLength = 1024

func (r *run) startsRow(entry int) bool { return r.repetitions == nil || r.repetitions[entry] == 0 }

// position returns where in the cursor's values the run's nth value is.
func (r *run) position(n int) int {
	if r.indices != nil {
		return int(r.indices[r.firstValue+n])
	}
	return r.firstValue + n
}

// read adds the column's values to the hashes of a window's rows.
func (c *cursor) read(hashes []uint64, last bool) error {
	c.row = -1
	for {
		if c.left.entries == 0 {
			if err := c.nextPage(); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			continue
		}
		entries, rows := c.measureRun(len(hashes) - 1 - c.row)
		if entries == 0 && last {
			return errManyRows
		}
		if entries == 0 {
			return nil
		}
		next := c.takeRun(entries)
		if c.isWatched(&next) {
			c.show(&next)
		}
		if c.field.Hashed() {
			c.hash(&next, hashes)
		}
		c.row += rows
	}
	if c.row+1 < len(hashes) || !last {
		return errFewRows
	}
	c.close()
	return nil
}

// measureRun returns the length of the next run, and how many rows it starts.
func (c *cursor) measureRun(maxRows int) (entries, rows int) {
	entries = min(c.left.entries, runLength)
	if c.left.repetitions == nil {
		entries = min(entries, maxRows)
		return entries, entries
	}
	rows = bytes.Count(c.left.repetitions[:entries], []byte{0})
	for ; rows > maxRows; rows-- {
		entries = bytes.LastIndexByte(c.left.repetitions[:entries], 0)
	}
	return entries, rows
}

// takeRun cuts some entries off what is left of the page.
func (c *cursor) takeRun(entries int) run {
	taken, left := c.left, &c.left
	taken.entries, taken.values = entries, entries
	if left.repetitions != nil {
		taken.repetitions, left.repetitions = left.repetitions[:entries], left.repetitions[entries:]
	}
	if left.definitions != nil {
		taken.definitions, left.definitions = left.definitions[:entries], left.definitions[entries:]
		taken.values = bytes.Count(taken.definitions, []byte{c.defined})
	}
	left.entries -= entries
	left.firstValue += taken.values
	return taken
}

// isWatched reports whether the table must see a run's values one by one.
func (c *cursor) isWatched(r *run) bool {
	row := c.table.Rows() + int64(max(c.row, 0))
	if row < dataset.PreviewRows {
		return true
	}
	if !c.table.Vets(c.field, row+1) {
		return false
	}
	if c.kind != dataset.Int64 {
		return true
	}
	var highest int64
	for n := range r.values {
		highest = max(highest, integerOf(c.values.at(r.position(n))))
	}
	return !c.table.VetSmallNumbers(c.field, int64(r.values), highest, row+1)
}

// show gives a run's values to the table's page and to its guard.
func (c *cursor) show(r *run) {
	row, n := c.table.Rows()+int64(c.row), 0
	for entry := range r.entries {
		if r.startsRow(entry) {
			row++
		}
		if r.definitions != nil && r.definitions[entry] != c.defined {
			continue
		}
		value := c.values.at(r.position(n))
		n++
		if row < dataset.PreviewRows {
			c.keep(row, value)
		}
		if c.table.Vets(c.field, row+1) {
			c.table.Vet(c.field, c.text(value), row+1)
		}
	}
}

// hash adds a run's values to the hashes of their rows.
func (c *cursor) hash(r *run, hashes []uint64) {
	digests := c.digests[:r.values]
	if r.indices == nil {
		c.values.digest(digests, r.firstValue)
	} else {
		for n := range digests {
			digests[n] = c.dictionary[r.indices[r.firstValue+n]]
		}
	}

	field := *c.field
	if r.repetitions == nil && r.values == r.entries {
		hashes = hashes[c.row+1:][:len(digests)]
		for n, digest := range digests {
			hashes[n] += field.Share(digest, 0)
		}
		return
	}
	row, place, defined, n := c.row, c.place, c.defined, 0
	for entry, definition := range r.definitions { // a column of lists or with nulls has them
		if r.startsRow(entry) {
			row++
			place = 0
		} else {
			place = (place+1)*0x9e3779b97f4a7c15 + uint64(r.repetitions[entry])
		}
		if definition == defined {
			hashes[row] += field.Share(digests[n], place)
			n++
		}
	}
	c.place = place
}

func (c *cursor) nextPage() (err error) {
	if c.pages == nil {
		c.pages = c.openPages(c.chunk)
	}
	parquet.Release(c.page)
	if c.page, err = c.pages.ReadPage(); err != nil {
		return err
	}
	c.left = run{entries: int(c.page.NumValues()), repetitions: c.page.RepetitionLevels(), definitions: c.page.DefinitionLevels()}
	if c.page.NumNulls() == c.page.NumValues() {
		return nil
	}

	data := c.page.Data()
	dictionary := c.page.Dictionary()
	if dictionary == nil {
		c.dictionary = nil
		return c.setValues(data)
	}
	c.left.indices = data.Int32()
	if c.dictionary != nil {
		return nil
	}
	if err := c.setValues(dictionary.Page().Data()); err != nil {
		return err
	}
	c.dictionary = make([]uint64, dictionary.Len())
	c.values.digest(c.dictionary, 0)
	return nil
}

func (c *cursor) setValues(decoded encoding.Values) error {
	data, offsets := decoded.Data()
	c.values = values{data: data, offsets: offsets, width: c.width}
	if c.kind != dataset.String || len(offsets) == 0 {
		return nil
	}
	if !dataset.IsUTF8(data[offsets[0]:offsets[len(offsets)-1]]) {
		return errNotUTF8
	}
	column := c.name()
	for i := range len(offsets) - 1 {
		c.file.SearchValue(column, c.values.at(i))
	}
	return nil
}

// close lets go of the chunk's pages. It may be repeated.
func (c *cursor) close() {
	if c.pages != nil {
		_ = c.pages.Close() // they were only read
	}
	c.pages, c.values, c.dictionary = nil, values{}, nil
}
