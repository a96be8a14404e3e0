package tweet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

var (
	errBrokenJSON = errors.New("the JSON is broken at or after this line")
	errLongValue  = errors.New("a JSON value is longer than 64 MiB")
)

// isIndented reports whether a text is JSON whose first value takes several lines.
// JSON lines whose first line was cut are neither indented nor sound after the cut.
func isIndented(head string) bool {
	head = strings.TrimSpace(head)
	first, rest, more := strings.Cut(head, "\n")
	if !more || !strings.ContainsAny(first[:1], "{[") || json.Valid([]byte(first)) {
		return false
	}
	if strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, "\t") {
		return true
	}
	decoder := json.NewDecoder(strings.NewReader(head))
	for {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		}
	}
}

// indentedJSON reads values that take any number of lines. Nothing marks where
// the next one starts, so a syntax error ends the file.
func (r *reading) indentedJSON(ctx context.Context, name string, stream io.Reader) (int64, error) {
	values := newValueReader(stream)
	out := &batcher{reading: r, file: name}
	err := values.each(func(value []byte) error {
		tweets, problem := appendLine(nil, value)
		return out.add(ctx, values.line, value, tweets, problem)
	})
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		err = errBrokenJSON // the decoder's message would quote the text
	}
	if values.limited.N == 0 {
		err = errLongValue
	}
	return values.line, errors.Join(err, out.flush(ctx))
}

// A valueReader goes through a stream of JSON values, and through the elements
// of those that are arrays, so that an array may be of any size.
type valueReader struct {
	decoder *json.Decoder
	limited *io.LimitedReader
	line    int64 // on which the present value starts

	uncounted bytes.Buffer // what the decoder has read since that start
	counted   int64        // the offset of that start
}

func newValueReader(stream io.Reader) *valueReader {
	v := &valueReader{line: 1}
	v.limited = &io.LimitedReader{R: io.TeeReader(stream, &v.uncounted), N: MaxLine}
	v.decoder = json.NewDecoder(v.limited)
	return v
}

func (v *valueReader) each(visit func(value []byte) error) error {
	for v.decoder.More() {
		var err error
		if v.atArray() {
			err = v.array(visit)
		} else {
			err = v.value(visit)
		}
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		if err != nil {
			return err
		}
	}
	// More hides why it stopped.
	if _, err := v.decoder.Token(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (v *valueReader) atArray() bool {
	ahead := v.uncounted.Bytes()[v.decoder.InputOffset()-v.counted:]
	return bytes.HasPrefix(bytes.TrimLeft(ahead, " \t\r\n"), []byte{'['})
}

func (v *valueReader) array(visit func(value []byte) error) error {
	if _, err := v.decoder.Token(); err != nil {
		return err
	}
	for v.decoder.More() {
		if err := v.value(visit); err != nil {
			return err
		}
	}
	_, err := v.decoder.Token()
	return err
}

func (v *valueReader) value(visit func(value []byte) error) error {
	v.limited.N = MaxLine
	var value json.RawMessage
	err := v.decoder.Decode(&value)
	start := v.decoder.InputOffset() - int64(len(value))
	v.line += int64(bytes.Count(v.uncounted.Next(int(start-v.counted)), []byte{'\n'}))
	v.counted = start
	if err != nil {
		return err
	}
	return visit(value)
}
