package csv

import (
	"bytes"
	"strings"

	"github.com/ingeotec/acervo/internal/format/dataset"
)

// rowsToTell is how many rows decide a file's dialect.
const rowsToTell = 100

// A dialect is how a file lays its table out.
type dialect struct {
	separator byte
	width     int // of most rows
}

// dialectOf picks the separator under which most of the first rows have one
// width. A file in which none does has one column.
func dialectOf(name string, head []byte) dialect {
	separators := ",\t;|"
	if strings.Contains(strings.ToLower(name), ".tsv") {
		separators = "\t,;|"
	}
	best, bestRows := dialect{separators[0], 1}, 0
	for _, separator := range []byte(separators) {
		widths := widthsUnder(separator, head)
		rowsOf := map[int]int{}
		for _, width := range widths {
			rowsOf[width]++
		}
		for _, width := range widths {
			// Commas within the texts of one column give neither the header nor nearly all rows their width.
			plausible := width == widths[0] || rowsOf[width] >= 2 && 4*rowsOf[width] >= 3*(len(widths)-rowsOf[1]) && 2*rowsOf[width] >= len(widths)
			if width > 1 && plausible && rowsOf[width] > bestRows {
				best, bestRows = dialect{separator, width}, rowsOf[width]
			}
		}
	}
	return best
}

// widthsUnder counts the cells in each of the first rows that is not empty.
func widthsUnder(separator byte, head []byte) (widths []int) {
	rows := splitter{separator: separator, lineEnd: dataset.LineEnd(head)}
	for len(head) > 0 && len(widths) < rowsToTell {
		size, _, _ := rows.split(head, true)
		head = head[size:]
		if rows.width() > 0 {
			widths = append(widths, len(rows.cells))
		}
	}
	return widths
}

// isTitle reports whether a row above the header is a title or a comment.
func (d dialect) isTitle(row *splitter) bool {
	isComment := bytes.HasPrefix(row.cells[0], []byte("# ")) && len(row.cells) != d.width
	namesSeparator := bytes.HasPrefix(row.cells[0], []byte("sep="))
	return row.width() == 1 && d.width > 1 || isComment || namesSeparator
}
