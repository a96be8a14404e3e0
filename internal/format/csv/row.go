package csv

import "bytes"

// A splitter cuts text into rows and cells as pandas does: a quote matters only
// at the start of a cell, and a quoted cell may span lines. encoding/csv either
// refuses a quote elsewhere or lets it swallow rows, and has no limit on a row.
type splitter struct {
	separator byte
	lineEnd   byte

	// The last row.
	cells    [][]byte // without quotes or the spaces around them
	lines    int64    // that it spans
	unended  bool     // the text ends with it, and with no line ending
	unclosed bool     // it has a quote that opens a cell, and none that ends it

	unquoted []byte // the cells that had doubled quotes
}

// maxCells bounds the memory for one row. Later cells are joined to the last.
const maxCells = 1 << 16

// split is a bufio.SplitFunc.
func (s *splitter) split(data []byte, atEOF bool) (int, []byte, error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	s.cells, s.unquoted = s.cells[:0], s.unquoted[:0]
	s.lines, s.unclosed = 1, false
	lineEnd := endOf(data, 0, s.lineEnd)
	for at := 0; ; {
		for at < lineEnd && data[at] == ' ' {
			at++
		}
		var cell []byte
		end := at
		quoted := at < lineEnd && data[at] == '"'
		if quoted {
			cell, end = s.unquote(data, at)
			if end > lineEnd {
				s.lines += int64(bytes.Count(data[at:end], []byte{s.lineEnd}))
				lineEnd = endOf(data, end, s.lineEnd)
			}
		}
		next := lineEnd
		if len(s.cells) < maxCells {
			next = endOf(data[:lineEnd], end, s.separator)
		}
		if rest := trimEnd(data[end:next]); !quoted {
			cell = rest
		} else if len(rest) > 0 {
			// As in `"Hola" dijo`. Across lines, it shows that a stray quote has taken in the rows between.
			s.unclosed = s.unclosed || bytes.IndexByte(cell, s.lineEnd) >= 0
			cell = trimEnd(data[at:next])
		}
		s.cells = append(s.cells, cell)
		if next == lineEnd {
			break
		}
		at = next + 1
	}

	s.unended = lineEnd == len(data)
	if s.unended && !atEOF {
		return 0, nil, nil
	}
	return min(lineEnd+1, len(data)), data[:lineEnd], nil
}

// unquote returns the cell whose opening quote is at a position, and where its closing quote ends.
func (s *splitter) unquote(data []byte, at int) (cell []byte, end int) {
	start, kept := at+1, len(s.unquoted)
	for from := start; ; from = end + 2 {
		end = endOf(data, from, '"')
		switch {
		case end == len(data):
			s.unclosed = true
			return data[start:], end
		case end+1 < len(data) && data[end+1] == '"':
			s.unquoted = append(s.unquoted, data[from:end+1]...)
		case from == start:
			return data[start:end], end + 1
		default:
			s.unquoted = append(s.unquoted, data[from:end]...)
			return s.unquoted[kept:], end + 1
		}
	}
}

// endOf returns the position of the next such byte, or the length.
func endOf(data []byte, from int, b byte) int {
	if at := bytes.IndexByte(data[from:], b); at >= 0 {
		return from + at
	}
	return len(data)
}

func trimEnd(cell []byte) []byte {
	for len(cell) > 0 && (cell[len(cell)-1] == ' ' || cell[len(cell)-1] == '\r') {
		cell = cell[:len(cell)-1]
	}
	return cell
}

// width counts the last row's cells, without the empty ones at its end.
func (s *splitter) width() int {
	width := len(s.cells)
	for width > 0 && len(s.cells[width-1]) == 0 {
		width--
	}
	return width
}
