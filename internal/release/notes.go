package release

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// MaxNotes bounds a release's notes, in bytes of UTF-8. A feed repeats those of many releases.
const MaxNotes = 64 << 10

// maxSavedNotes leaves room for UTF-16 and for Windows' line ends.
const maxSavedNotes = 4 * MaxNotes

var (
	errLongNotes = fault.TooLarge.Errorf("the notes are longer than the limit of %d KiB; shorten them, and link to the rest", MaxNotes>>10)
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// ReadNotes reads a release's notes from the named file.
func ReadNotes(name string) (string, error) {
	file, err := os.Open(name)
	var saved []byte
	if err == nil {
		defer file.Close()
		saved, err = io.ReadAll(io.LimitReader(file, maxSavedNotes+1))
	}
	if err != nil {
		return "", fault.Invalid.Errorf("%s: %w; --notes takes the name of a text file", name, errors.Unwrap(err))
	}
	notes, err := parseNotes(saved)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return notes, nil
}

// parseNotes gives the same text whatever byte order mark and line ends it was saved with.
func parseNotes(saved []byte) (string, error) {
	if len(saved) > maxSavedNotes {
		return "", errLongNotes
	}
	decoded, _, err := transform.Bytes(utf.BOMOverride(transform.Nop), saved)
	if err != nil {
		return "", fault.Invalid.Errorf("%w; save the notes as UTF-8", err)
	}
	var text strings.Builder
	for line := range strings.SplitSeq(lineEnds.Replace(string(decoded)), "\n") {
		text.WriteString(strings.TrimRightFunc(line, unicode.IsSpace) + "\n")
	}
	notes := strings.TrimRight(text.String(), "\n")
	if notes == "" {
		return "", fault.Invalid.Errorf("the file is empty; write the notes, or leave --notes out")
	}
	if err := ValidateNotes(notes); err != nil {
		return "", err
	}
	return strings.TrimLeft(notes, "\n"), nil
}

// ValidateNotes refuses notes that are too long, or are not plain text.
func ValidateNotes(notes string) error {
	if len(notes) > MaxNotes {
		return errLongNotes
	}
	i := strings.IndexFunc(notes, func(r rune) bool {
		return r == utf8.RuneError || (unicode.IsControl(r) && r != '\n' && r != '\t')
	})
	if i >= 0 {
		line := 1 + strings.Count(notes[:i], "\n")
		return fault.Invalid.Errorf("line %d of the notes has a control character, or is in another encoding; save them as plain text in UTF-8", line)
	}
	return nil
}
