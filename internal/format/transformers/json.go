package transformers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ingeotec/acervo/internal/base/lazy"
	"github.com/ingeotec/acervo/internal/check"
)

// maxJSON is about twice the size of the largest tokenizers.
const maxJSON = 64 << 20

// Python writes and reads three numbers that JSON lacks. Strings are matched so as to be passed over.
var stringOrNonFinite = lazy.Regexp(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`)

// A syntaxError is a fault at a line.
type syntaxError struct {
	error
	line int64
}

func lineOf(err error) int64 {
	fault, _ := errors.AsType[syntaxError](err)
	return fault.line
}

// readJSON decodes a file of the given size as Python would.
func readJSON(r io.Reader, size int64, into any) error {
	if size > maxJSON {
		return errors.New("it is larger than the limit of 64 MiB")
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return err
	}
	for _, mark := range []string{"\ufeff", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(text, []byte(mark)) {
			return errors.New("it starts with a byte order mark, which transformers refuses: it must be plain UTF-8")
		}
	}
	err := json.Unmarshal(text, into)
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		text = stringOrNonFinite().ReplaceAllFunc(text, nullUnlessString)
		err = json.Unmarshal(text, into)
	}
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:fault.Offset], []byte("\n"))
		return syntaxError{fmt.Errorf("it is not JSON: %w", err), int64(line)}
	}
	if fault, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("it has a JSON %.40s where another type belongs, at byte %d", fault.Value, fault.Offset)
	}
	return err
}

func nullUnlessString(token []byte) []byte {
	if token[0] == '"' {
		return token
	}
	return []byte("null")
}

// decode reads a file under inspection, and reports whether it could.
func decode(f *check.File, into any) bool {
	err := readJSON(f.Reader, f.Size, into)
	if err != nil {
		f.Add(ruleUnreadable, lineOf(err), "%v", err)
	}
	return err == nil
}

// memoryFor estimates what decoding a file takes.
func memoryFor(s check.Subject) int64 {
	if !hasExtension(s.Path, ".json") {
		return 0
	}
	return 3 * s.Size
}
