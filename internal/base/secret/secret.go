// Package secret finds access tokens and private keys in a stream of bytes.
//
// It knows only secrets whose form is certain, and so guesses nothing from
// entropy. Each holds a long run of letters and digits, which ordinary text,
// numbers and weights lack. Looking for such runs first keeps it near the speed of memory.
package secret

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"slices"
)

const (
	shortestRun = 30  // that every secret has
	lookBack    = 64  // from that run to the secret's marker
	longest     = 512 // from the marker's start to the secret's end
	maxFinds    = 100
)

// A Find is one secret. Its value is kept only to hide it.
type Find struct {
	Kind   string // such as "a GitHub token"
	Offset int64
	Line   int64 // 0 unless the stream is text

	value string
}

// A Finder is a writer that searches what it is given, however that is cut. Its zero value is ready.
type Finder struct {
	finds   []Find
	tail    []byte // the last bytes written
	written int64
	lines   int64 // ended so far
	binary  bool
}

// Write implements io.Writer, and never fails.
func (f *Finder) Write(p []byte) (int, error) {
	if f.written == 0 {
		f.tail = []byte{' '}
		f.binary = bytes.IndexByte(p[:min(len(p), longest)], 0) >= 0
	}
	// A secret is whole either in p or across its seam with the last write.
	before := len(f.tail)
	seam := append(f.tail, p[:min(len(p), 2*longest)]...) //nolint:gocritic // the tail's memory is used again
	f.search(seam, before)
	if len(p) > 2*longest {
		f.search(p, 0)
		seam = p
	}
	f.tail = append(f.tail[:0], seam[max(0, len(seam)-longest):]...)
	f.written += int64(len(p))
	if !f.binary {
		f.lines += countLines(p)
	}
	return len(p), nil
}

// Finish ends the stream, and returns the first hundred secrets in it.
func (f *Finder) Finish() []Find {
	_, _ = f.Write([]byte{' '})
	slices.SortFunc(f.finds, func(a, b Find) int { return int(a.Offset - b.Offset) })
	return f.finds
}

// In returns the secrets in one value, such as a cell of a table.
func In(value []byte) []Find {
	start, _ := nextLongRun(value, 0)
	if start < 0 {
		return nil
	}
	var f Finder
	f.search(slices.Concat([]byte{' '}, value, []byte{' '}), 1)
	return f.finds
}

// Hide returns a text without the secret, even if the text has only its start.
func (f Find) Hide(text string) string {
	return regexp.MustCompile(regexp.QuoteMeta(f.value[:6])+`[\w+/-]*`).ReplaceAllLiteralString(text, "…")
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte{'\n'})) }

// search looks through a text, of which the first old bytes have been written before.
func (f *Finder) search(text []byte, old int) {
	for start, end := nextLongRun(text, 0); start >= 0 && len(f.finds) < maxFinds; start, end = nextLongRun(text, end) {
		f.searchNear(text, max(1, start-lookBack), end, old)
	}
}

// searchNear tries each marker that starts between from and to. from is above 0.
func (f *Finder) searchNear(text []byte, from, to, old int) {
	for at := from; at < to-1; at++ {
		if markerBits[0][text[at]]&markerBits[1][text[at+1]] == 0 || !startsWord(text, at) {
			continue
		}
		if find, ok := match(text[at:min(len(text), at+longest)]); ok && len(f.finds) < maxFinds {
			f.add(find, text, at, old)
		}
	}
}

func (f *Finder) add(find Find, text []byte, at, old int) {
	find.Offset = f.written + int64(at-old)
	if slices.ContainsFunc(f.finds, func(other Find) bool { return other.Offset == find.Offset }) {
		return
	}
	if !f.binary {
		find.Line = 1 + f.lines - countLines(text[:old]) + countLines(text[:at])
	}
	f.finds = append(f.finds, find)
}

// startsWord reports whether no letter or digit comes before a place, other than that of an escape such as \n.
func startsWord(text []byte, at int) bool {
	b := text[at-1]
	isAlphanumeric := 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
	return !isAlphanumeric || at > 1 && text[at-2] == '\\'
}

// nextLongRun returns the bounds of the next run that is long enough for a secret. start is -1 if there is none.
func nextLongRun(text []byte, from int) (start, end int) {
	for at := nextRun(text, from); at >= 0; at = nextRun(text, end) {
		start, end = at, at
		for start > 0 && inRun(text[start-1]) {
			start--
		}
		for end+8 <= len(text) && allInRun(text[end:]) {
			end += 8
		}
		for end < len(text) && inRun(text[end]) {
			end++
		}
		if end-start >= shortestRun {
			return start, end
		}
	}
	return -1, -1
}

// nextRun returns a place inside the next run that may be long enough, or -1. Any
// such run covers one of the words that are tried, and the word before or after it.
func nextRun(text []byte, from int) int {
	const word = 8
	for at := from; at <= len(text)-word; at += shortestRun - word + 1 {
		if !allInRun(text[at : at+word]) {
			continue
		}
		if at >= word && allInRun(text[at-word:]) || at+2*word <= len(text) && allInRun(text[at+word:]) {
			return at
		}
	}
	return -1
}

const (
	lowBits  = 0x0101_0101_0101_0101
	highBits = 0x80 * lowBits
)

// runBits sets the high bit of each of eight bytes that may be in a run: ASCII
// from 0 upwards, and the odd bytes just below it, among which are +, - and /.
// White space, quotes, commas and full stops are not.
func runBits(word uint64) uint64 {
	return (word + word&lowBits<<3 + (0x80-'0')*lowBits) &^ word & highBits
}

func inRun(b byte) bool { return runBits(uint64(b))&0x80 != 0 }

// allInRun is inRun for the first eight bytes.
func allInRun(b []byte) bool { return runBits(binary.LittleEndian.Uint64(b)) == highBits }
