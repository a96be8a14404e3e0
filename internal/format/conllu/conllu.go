// Package conllu validates treebanks in CoNLL-U: sentences of comment lines and
// then token lines of ten columns, each sentence ended by an empty line.
//
// It makes the checks of levels 1 and 2 of Universal Dependencies, and holds in
// memory one sentence and a hash of each sentence's id. Other line ends, trailing spaces,
// stray empty lines and a missing last one are flaws that change no count.
package conllu

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The limits, past which validate gives up.
const (
	maxLine     = 1 << 20
	maxSentence = 16 << 20
)

// Counts are a treebank's figures. A multiword token is one token and several words.
type Counts struct{ Sentences, Tokens, Words int64 }

// A Kind sorts flaws by their cure.
type Kind int

// The kinds of flaw.
const (
	NotText    Kind = iota // not UTF-8
	Layout                 // line ends, empty lines and normalisation
	BadLine                // columns, and the place of comments
	BadID                  // of a word, a range or an empty node
	BadTree                // heads
	NoTree                 // every head is left out
	BadLabel               // UPOS, FEATS, DEPREL and MISC
	BadGraph               // DEPS
	BadComment             // sent_id, parallel_id and text
)

// The columns.
const (
	id = iota
	form
	lemma
	upos
	xpos
	feats
	head
	deprel
	deps
	misc
	columns
)

var columnNames = [columns]string{"ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"}

// none is the value of a column that has none.
const none = "_"

type row struct {
	cells [columns]string
	line  int64
}

type comment struct {
	text string
	line int64
}

type validator struct {
	Counts
	flag func(kind Kind, line int64, format string, args ...any)

	// The sentence being read.
	comments []comment
	rows     []row
	words    []*row
	size     int
	broken   bool // a line of it could not be read

	visit     func(mark)
	seed      maphash.Seed
	parallels parallelIDs
	ids       map[uint64]struct{}
	goodFeats map[string]bool
	enhanced  *bool // whether the first sound sentence has DEPS
}

// validate reads UTF-8 text to its end. It calls flag for each flaw, and visit for each sentence
// whose words could be read. An error says that the rest of the text could not be read.
func validate(text io.Reader, flag func(kind Kind, line int64, format string, args ...any), visit func(mark)) (Counts, error) {
	v := &validator{flag: flag, visit: visit, seed: maphash.MakeSeed(), ids: map[uint64]struct{}{}, parallels: parallelIDs{}, goodFeats: map[string]bool{}}
	lines, number := bufio.NewScanner(text), int64(0)
	lines.Buffer(make([]byte, 64<<10), maxLine+len("\n"))
	lines.Split(scanLine)
	for lines.Scan() {
		number++
		v.read(lines.Text(), number)
		if v.size > maxSentence {
			return v.Counts, fmt.Errorf("by line %d, a sentence is longer than the limit of 16 MiB", number)
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return v.Counts, fmt.Errorf("line %d is longer than the limit of 1 MiB", number+1)
	} else if err != nil {
		return v.Counts, err
	}
	if v.size > 0 {
		flag(Layout, number, "no empty line ends the last sentence")
		v.endSentence()
	}
	return v.Counts, nil
}

// scanLine gives a line that ends in LF, CRLF or CR, and keeps any CR.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, line, err = bufio.ScanLines(data, atEOF)
	if advance == 0 {
		line = data[:max(len(data)-1, 0)] // an LF may yet follow the last byte
	}
	if cr := bytes.IndexByte(line, '\r'); cr >= 0 {
		return cr + 1, data[:cr+1], nil
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, bytes.TrimSuffix(data[:advance], []byte("\n")), err
}

func (v *validator) read(raw string, number int64) {
	line := strings.TrimRight(raw, " \r")
	if line != raw {
		v.flag(Layout, number, "the line ends in CR, CRLF or a space")
	}
	if strings.TrimSpace(line) == "" {
		if line != "" || v.size == 0 {
			v.flag(Layout, number, "sentences are not parted by exactly one empty line")
		}
		v.endSentence()
		return
	}
	const rowSize = 200 // in memory, beside its text
	v.size += len(line) + rowSize
	switch {
	case !utf8.ValidString(line):
		v.flag(NotText, number, "the line is not UTF-8")
	case !norm.NFC.IsNormalString(line):
		v.flag(Layout, number, "the line is not in Unicode's normal form C")
	}
	switch {
	case line[0] != '#':
		v.readRow(line, number)
	case len(v.rows) > 0:
		v.flag(BadLine, number, "a comment follows a token with no empty line between them")
	default:
		v.comments = append(v.comments, comment{line[1:], number})
	}
}

func (v *validator) readRow(line string, number int64) {
	if n := 1 + strings.Count(line, "\t"); n != columns {
		v.flag(BadLine, number, "the line has %d columns parted by tabs, not 10", n)
		v.broken = true
		return
	}
	r := row{line: number}
	for i := range r.cells {
		r.cells[i], line, _ = strings.Cut(line, "\t")
		switch cell := r.cells[i]; {
		case cell == "":
			v.flag(BadLine, number, "%s is empty, where _ stands for no value", columnNames[i])
			v.broken = true
		case strings.IndexByte(cell, ' ') < 0:
		case i != form && i != lemma && i != misc, cell[0] == ' ', cell[len(cell)-1] == ' ', strings.Contains(cell, "  "):
			v.flag(BadLine, number, "%s has a space where none may stand", columnNames[i])
			v.broken = true
		}
	}
	v.rows = append(v.rows, r)
}

func (v *validator) endSentence() {
	switch {
	case len(v.rows) > 0:
		v.Sentences++
		if !v.broken {
			v.checkSentence()
		}
	case len(v.comments) > 0 && !v.broken:
		v.flag(Layout, v.comments[0].line, "comments stand with no sentence")
	}
	v.comments, v.rows, v.size, v.broken = v.comments[:0], v.rows[:0], 0, false
}
