package dataset

import (
	"encoding/binary"
	"strings"

	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/table"
)

// MaxColumns is how many columns and fields a table may have.
const MaxColumns = 20_000

// What a table's sketch keeps for its page.
const (
	PreviewRows    = 5
	PreviewColumns = 40
	previewLetters = 200 // of a cell
)

// A Table is one file while its format reads it. The reader gives it each
// value and each row's hash, in any order, and then calls Finish.
type Table struct {
	file   *check.File
	guard  *table.IDGuard
	rows   int64
	traced bool
	trace  []byte // hashes not yet written
	sketch sketch
}

type sketch struct {
	Rows [][]string `json:"rows"` // with cells in the order of the columns, and none after the last value
}

// NewTable starts a table with no columns.
func NewTable(f *check.File) *Table {
	return &Table{file: f, guard: new(table.IDGuard), traced: splitOf(f.Cell) != noSplit}
}

// Rows returns how many rows have been added.
func (t *Table) Rows() int64 { return t.rows }

// Vets reports whether the field's values matter to Vet from this line on.
func (t *Table) Vets(field *Field, line int64) bool { return t.guard.Wants(field.guarded, line) }

// Vet shows the guard against tweet text a value that is not null, as text.
func (t *Table) Vet(field *Field, text []byte, line int64) {
	if t.Vets(field, line) {
		t.guard.AddCell(field.guarded, text, line)
	}
}

// VetSmallNumbers is Vet for many whole numbers at once, of which it needs only
// the highest. It returns false if each must be given to Vet after all.
func (t *Table) VetSmallNumbers(field *Field, count, highest, line int64) bool {
	return t.guard.PassSmallNumbers(field.guarded, count, highest, line)
}

// Show keeps a cell for the table's page, if it is among the first. Both positions count from 0.
func (t *Table) Show(row int64, column int, text []byte) {
	if row >= PreviewRows || column >= PreviewColumns {
		return
	}
	for int64(len(t.sketch.Rows)) <= row {
		t.sketch.Rows = append(t.sketch.Rows, []string{})
	}
	cells := &t.sketch.Rows[row]
	for len(*cells) <= column {
		*cells = append(*cells, "")
	}
	(*cells)[column] = shorten(text)
}

func shorten(text []byte) string {
	letters := []rune(string(text[:min(len(text), 4*previewLetters+1)]))
	if len(letters) <= previewLetters {
		return string(letters)
	}
	return strings.TrimSpace(string(letters[:previewLetters])) + "…"
}

// AddRow counts a row, whose hash is the sum of its values' shares.
func (t *Table) AddRow(hash uint64) {
	t.rows++
	if !t.traced {
		return
	}
	t.trace = binary.LittleEndian.AppendUint64(t.trace, hash)
	if len(t.trace) >= 1<<20 {
		t.flush()
	}
}

func (t *Table) flush() {
	t.file.AddToTrace(t.trace)
	t.trace = t.trace[:0]
}

// Finish ends a table that was read to its end, and gives the file its facts.
func (t *Table) Finish(facts Facts) {
	t.flush()
	t.file.Vetting.ReachedEnd = true
	if t.RefusesTweets() {
		return
	}
	facts.Rows = t.rows
	t.file.Facts = facts
	t.file.Sketch = t.sketch
}
