// Package words puts counts, sizes and lists into messages, the same way in all of them.
package words

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Count returns "1 file" or "1,200 files".
func Count[N int | int64](n N, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(int(n), noun, "")
}

// Bytes returns a size such as "2.7 GB".
func Bytes(size int64) string { return humanize.Bytes(uint64(size)) }

// Some lists the first few of many names.
func Some(names []string) string {
	const shown = 6
	if len(names) > shown {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:shown], ", "), humanize.Comma(int64(len(names)-shown)))
	}
	return strings.Join(names, ", ")
}

// Line makes what a person typed safe for one line of a terminal.
func Line(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
