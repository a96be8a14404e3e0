package parquet

import (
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

	page                     parquet.Page
	repetitions, definitions []byte // a level for each entry, or nil
	flat                     bool   // each row has one value
	entries, entry           int
	value                    int     // the position of the next entry that is not null
	indices                  []int32 // into values, if the page has a dictionary
	values                   values
	digests                  []uint64 // of the dictionary's values
}

// read adds the values of as many rows as there are hashes to those.
func (c *cursor) read(hashes []uint64, last bool) error {
	firstRow := c.table.Rows()
	defined := byte(c.column.MaxDefinitionLevel())
	row := -1
	var position uint64
	for {
		if c.entry == c.entries {
			if err := c.nextPage(); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			continue
		}

		if rows := c.readRun(hashes[row+1:], firstRow+int64(row+1)); rows > 0 {
			row += rows
			continue
		}

		if c.repetitions == nil || c.repetitions[c.entry] == 0 {
			if row+1 == len(hashes) {
				if last {
					return errManyRows
				}
				return nil
			}
			row, position = row+1, 0
		} else {
			position = (position+1)*0x9e3779b97f4a7c15 + uint64(c.repetitions[c.entry])
		}
		if c.definitions == nil || c.definitions[c.entry] == defined {
			hashes[row] += c.field.Share(c.nextValue(firstRow+int64(row)), position)
		}
		c.entry++
	}
	if row+1 < len(hashes) || !last {
		return errFewRows
	}
	c.values, c.digests = values{}, nil
	return c.pages.Close()
}

// run is how many rows readRun takes at a time.
const run = 1024

// readRun is the quick way through a page with one value in each row, where none
// is to be shown or vetted. It returns how many rows it read, which may be none.
func (c *cursor) readRun(hashes []uint64, firstRow int64) int {
	rows := min(len(hashes), c.entries-c.entry, run)
	if !c.flat || c.entry%run != 0 || firstRow < dataset.PreviewRows || rows == 0 {
		return 0
	}
	if c.table.Vets(c.field, firstRow+1) {
		if c.kind != dataset.Int64 || !c.table.VetSmallNumbers(c.field, int64(rows), c.highest(rows), firstRow+1) {
			return 0
		}
	}
	if c.field.Hashed() {
		for i := range hashes[:rows] {
			hashes[i] += c.field.Share(c.digest(c.position(c.value+i)), 0)
		}
	}
	c.entry += rows
	c.value += rows
	return rows
}

// highest returns the highest of the next few values, which are whole numbers.
func (c *cursor) highest(count int) (highest int64) {
	for i := range count {
		highest = max(highest, integerOf(c.values.at(c.position(c.value+i))))
	}
	return highest
}

// position returns where in c.values the page's nth value is.
func (c *cursor) position(n int) int {
	if c.indices != nil {
		return int(c.indices[n])
	}
	return n
}

func (c *cursor) digest(at int) uint64 {
	if c.indices != nil {
		return c.digests[at]
	}
	return dataset.Digest(c.values.at(at))
}

// nextValue returns the digest of the next value, which is in a row of the table.
func (c *cursor) nextValue(row int64) uint64 {
	at := c.position(c.value)
	c.value++
	if row < dataset.PreviewRows {
		c.keep(row, c.values.at(at))
	}
	if c.table.Vets(c.field, row+1) {
		c.table.Vet(c.field, c.text(c.values.at(at)), row+1)
	}
	return c.digest(at)
}

func (c *cursor) nextPage() (err error) {
	if c.pages == nil {
		c.pages = c.chunk.Pages()
	}
	parquet.Release(c.page)
	if c.page, err = c.pages.ReadPage(); err != nil {
		return err
	}
	c.repetitions, c.definitions = c.page.RepetitionLevels(), c.page.DefinitionLevels()
	c.entries, c.entry, c.value = int(c.page.NumValues()), 0, 0
	c.indices = nil
	c.flat = c.repetitions == nil && c.page.NumNulls() == 0
	if c.page.NumNulls() == c.page.NumValues() {
		return nil
	}

	data := c.page.Data()
	dictionary := c.page.Dictionary()
	if dictionary == nil {
		c.digests = nil
		return c.setValues(data)
	}
	c.indices = data.Int32()
	if c.digests != nil {
		return nil
	}
	if err := c.setValues(dictionary.Page().Data()); err != nil {
		return err
	}
	c.digests = make([]uint64, dictionary.Len())
	for i := range c.digests {
		c.digests[i] = dataset.Digest(c.values.at(i))
	}
	return nil
}

func (c *cursor) setValues(decoded encoding.Values) error {
	data, offsets := decoded.Data()
	c.values = values{data: data, offsets: offsets, width: c.width}
	if c.kind == dataset.String && len(offsets) > 0 && !dataset.IsUTF8(data[offsets[0]:offsets[len(offsets)-1]]) {
		return errNotUTF8
	}
	if c.kind == dataset.String {
		column := c.name()
		for i := range len(offsets) - 1 {
			c.file.SearchValue(column, c.values.at(i))
		}
	}
	return nil
}

// values are those of a page or a dictionary, as the library decodes them.
type values struct {
	data    []byte
	offsets []uint32 // if their sizes vary
	width   int      // if not; 0 for booleans, which are bits
}

var bitValues = []byte{0, 1}

func (v *values) at(i int) []byte {
	switch {
	case v.offsets != nil:
		return v.data[v.offsets[i]:v.offsets[i+1]]
	case v.width > 0:
		return v.data[i*v.width : (i+1)*v.width]
	}
	return bitValues[v.data[i/8]>>(i%8)&1:][:1]
}
