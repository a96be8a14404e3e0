package dataset

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/format/bounded"
	"github.com/ingeotec/acervo/internal/format/table"
)

// idHeadings are the columns that number or name a row, as table.Name spells
// them. Two rows that differ in these alone are the same row.
var idHeadings = []string{
	"", "id", "idx", "index", "uid", "uuid", "guid", "unnamed:_0", "index_level_0",
	"row_id", "example_id", "sample_id", "sent_id", "sentence_id", "doc_id",
}

// A Field is a column, or a field within one, while its table is read.
type Field struct {
	seed    uint64
	ignored bool // it is within a column of IDs
	guarded int  // its position in the table's guard
}

// NewField registers a field by its path, which starts with the name of its column.
func (t *Table) NewField(path ...string) *Field {
	return &Field{
		seed:    maphash.String(seed, strings.Join(path, "\x00")),
		ignored: slices.Contains(idHeadings, table.Name(path[0])),
		guarded: t.guard.AddColumn(path[len(path)-1]),
	}
}

// Hashed reports whether the field's values have a share in their rows' hashes.
func (f *Field) Hashed() bool { return !f.ignored }

// seed differs in each process, which no hash of a row outlives.
var seed = maphash.MakeSeed()

// Digest hashes a value's bytes, for Field.Share. A number of up to 64 bits can be its own digest.
func Digest(value []byte) uint64 { return maphash.Bytes(seed, value) }

// Share returns what a value adds to the hash of its row, given its Digest and
// its position among the field's values in that row. Shares are summed, so the
// order of columns does not matter, and a null counts as an absent value does.
func (f *Field) Share(digest, position uint64) uint64 {
	if f.ignored {
		return 0
	}
	return bounded.Scramble(int64(digest ^ (f.seed + position)))
}
