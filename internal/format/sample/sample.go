// Package sample reads and writes lists of tweet IDs.
//
// A list is written as a table with the one column id. It is also read with no
// header, under the other names that tools give the column, and beside other
// columns. An ID is all digits: one in scientific notation has lost some for good.
package sample

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/format/table"
)

// LastSerial is the last of the IDs from before November 2010, which hold no time.
const LastSerial = 29700859247

const (
	epoch     = 1288834974657 // of IDs, in Unix milliseconds
	timeShift = 22
)

// Time returns when the tweet with an ID was sent, in UTC, or false if the ID
// is too old to say.
func Time(id int64) (time.Time, bool) {
	return time.UnixMilli(id>>timeShift + epoch).UTC(), id > LastSerial
}

// FirstID returns the least ID that a tweet sent at t can have.
func FirstID(t time.Time) int64 { return max(t.UnixMilli()-epoch, 0) << timeShift }

// headings are the names of the column of IDs, the most trusted first: where a
// table has both, id may have passed through JavaScript and id_str has not.
var headings = []string{"id_str", "tweet_id", "tweetid", "status_id", "id", "tweet_ids", "ids"}

var longNumber = lazy.Regexp(`^(\d{8,}(\.0)?|\d[.,]\d+[eE]\+?\d\d)$`)

// A Reader streams a list's IDs.
type Reader struct {
	t      *table.Reader
	column int
}

// NewReader finds the column of IDs: by its heading, or else as the first that
// holds a long number.
func NewReader(t *table.Reader) (*Reader, error) {
	r, number := &Reader{t: t}, longNumber()
	// Below a first line that is an ID, a heading would hide the rows above it.
	if head := t.Head(); len(head) == 0 || !number.MatchString(head[0].Text) {
		for _, heading := range headings {
			at, err := t.Header(heading)
			if err == nil {
				return &Reader{t, at[0]}, nil
			}
			if !errors.Is(err, table.ErrNoHeader) {
				return nil, err
			}
		}
	}
	if !t.Start(func(cells []string) bool {
		r.column = slices.IndexFunc(cells, number.MatchString)
		return r.column >= 0
	}) {
		return nil, fmt.Errorf("%w id", table.ErrNoHeader)
	}
	return r, nil
}

// IDColumn returns the position of the IDs, from 0.
func (r *Reader) IDColumn() int { return r.column }

// Read returns the next ID, or io.EOF. Reading may go on after a *table.RowError.
func (r *Reader) Read() (int64, error) {
	cells, err := r.t.Read()
	if err != nil {
		return 0, err
	}
	cell := ""
	if r.column < len(cells) {
		cell = cells[r.column]
	}
	id, ok := parseID(cell)
	if !ok {
		return 0, r.t.Errorf("%s is not a tweet ID", describe(cell))
	}
	return id, nil
}

// describe says what a cell holds in place of an ID. It quotes nothing, as that may be most of an ID, or a name.
func describe(cell string) string {
	switch {
	case cell == "":
		return "an empty cell"
	case !table.IsNumber(cell):
		return fmt.Sprintf("a text of %d characters", utf8.RuneCountInString(cell))
	case strings.ContainsAny(cell, "eE"):
		return "a number in scientific notation"
	case strings.ContainsAny(cell, ".,"):
		return "a number with decimals"
	}
	return "a number out of range"
}

// parseID is quicker than strconv, because 19 digits cannot overflow a uint64.
func parseID(cell string) (int64, bool) {
	var id uint64
	for _, digit := range []byte(cell) {
		if digit -= '0'; digit > 9 {
			return 0, false
		}
		id = id*10 + uint64(digit)
	}
	return int64(id), len(cell) <= 19 && int64(id) > 0
}

// Each calls visit with every ID of a list, gzipped or plain. It stops at the
// first fault.
func Each(stream io.Reader, visit func(id int64)) error {
	r, err := NewReader(table.NewReader(stream))
	for err == nil {
		var id int64
		if id, err = r.Read(); err == nil {
			visit(id)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Write writes a list as uncompressed text, under the header id.
func Write(w io.Writer, ids iter.Seq[int64]) error {
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString("id\n") // it fits in the buffer
	for id := range ids {
		if _, err := out.Write(append(strconv.AppendInt(out.AvailableBuffer(), id, 10), '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}
