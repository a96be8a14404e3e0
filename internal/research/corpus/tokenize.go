package corpus

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/goccy/go-json"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/format/token"
	"github.com/ingeotec/acervo/internal/format/tweet"
)

// Tokenize writes a line for each line of a stream: the tokens of its text,
// joined by spaces. With asJSON, each line is an object with "text", and is
// written back with "tokens" added. It drops no text.
func Tokenize(ctx context.Context, w io.Writer, r io.Reader, asJSON bool) error {
	out := bufio.NewWriterSize(w, 64<<10)
	lines := bufio.NewScanner(table.Text(flushFirst{r, out}))
	lines.Buffer(make([]byte, 64<<10), tweet.MaxLine)
	var tokenizer token.Tokenizer
	number := 1
	for ; lines.Scan() && ctx.Err() == nil; number++ {
		var err error
		line := out.AvailableBuffer()
		switch given := lines.Bytes(); {
		case !utf8.Valid(given):
			err = errors.New("it is not in UTF-8; convert the file, as with `iconv -f WINDOWS-1252 -t UTF-8`")
		case !asJSON:
			for word := range token.In(tokenizer.Line(tokenizer.Rewrite(given))) {
				line = append(append(line, word...), ' ')
			}
			line = bytes.TrimSuffix(line, []byte{' '})
		case len(bytes.TrimSpace(given)) == 0:
			continue
		default:
			line, err = withTokens(given)
		}
		if err != nil {
			return cmp.Or(out.Flush(), fault.Rejected.Errorf("line %d: %w", number, err))
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fault.Rejected.Errorf("line %d: it is longer than %d MiB; give one text a line", number, tweet.MaxLine>>20)
	}
	return cmp.Or(out.Flush(), lines.Err(), ctx.Err())
}

func withTokens(line []byte) ([]byte, error) {
	var fields map[string]json.RawMessage
	var text *string
	if json.Unmarshal(line, &fields) != nil || json.Unmarshal(fields["text"], &text) != nil || text == nil {
		return nil, errors.New(`want a JSON object with a string under "text"`)
	}
	tokens, err := json.MarshalWithOption(token.Split(*text), json.DisableHTMLEscape())
	if err != nil {
		return nil, err
	}
	fields["tokens"] = tokens
	return json.MarshalWithOption(fields, json.DisableHTMLEscape())
}

// flushFirst sends the answers so far before it waits for more input, so that
// a person or a program can ask one line at a time.
type flushFirst struct {
	r   io.Reader
	out *bufio.Writer
}

func (f flushFirst) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.r.Read(p)
}
