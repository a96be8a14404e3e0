package tweet

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ingeotec/acervo/internal/base/progress"
)

const (
	// MaxLine is the length in bytes past which a line ends the reading of its
	// file. The longest that tools write, a page of API v2, is about 1 MB.
	MaxLine = 64 << 20

	blockSize  = 256 << 10
	rowsABatch = 512
)

var errLongLine = errors.New("a line is longer than 64 MiB")

// A Visitor takes in a share of the input, in no order, on one goroutine.
type Visitor interface {
	Tweet(*Tweet) error
	// Unparsable is given each line that is blank or broken.
	Unparsable(line []byte) error
}

// Read goes through the input on every core, with a visitor for each. It calls
// newVisitor before it reads. An error is a visitor's, or a failure to get the
// bytes; what is wrong with the bytes is in the Summary.
func (in *Input) Read(ctx context.Context, bar *progress.Bar, newVisitor func() Visitor) (Summary, error) {
	cores := runtime.GOMAXPROCS(0)
	r := &reading{bar: bar, batches: make(chan batch, 2*cores)}
	workers, ctx := errgroup.WithContext(ctx)
	for range cores {
		visitor := newVisitor()
		workers.Go(func() error {
			for b := range r.batches {
				if err := r.visit(b, visitor); err != nil {
					return err
				}
			}
			return nil
		})
	}
	workers.Go(func() error {
		defer close(r.batches)
		files, ctx := errgroup.WithContext(ctx)
		files.SetLimit(cores)
		r.files = files
		for _, name := range in.files {
			files.Go(func() error { return r.file(ctx, name, in.stdin) })
		}
		return files.Wait()
	})
	err := workers.Wait()
	return r.summary, err
}

// A reading is one pass over an Input. Files are unpacked side by side, and
// their lines go in batches to the workers that parse them.
type reading struct {
	bar     *progress.Bar
	files   *errgroup.Group
	batches chan batch
	blocks  sync.Pool // of *[]byte

	mu      sync.Mutex
	summary Summary
}

// A batch is whole lines of JSON, or records already parsed.
type batch struct {
	file      string
	firstLine int64
	lines     *[]byte

	tweets []Tweet
	broken [][]byte
}

func (r *reading) count(change func(*Summary)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.summary)
}

func (r *reading) brokenLine(file string, line int64, cause error) {
	r.count(func(s *Summary) { s.BrokenLines.add(Problem{file, line, cause.Error()}) })
}

func (r *reading) send(ctx context.Context, b batch) error {
	select {
	case r.batches <- b:
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *reading) visit(b batch, visitor Visitor) error {
	if b.lines != nil {
		defer r.blocks.Put(b.lines)
		r.parse(&b)
	}
	r.count(func(s *Summary) { s.Tweets += int64(len(b.tweets)) })
	for i := range b.tweets {
		if err := visitor.Tweet(&b.tweets[i]); err != nil {
			return err
		}
	}
	for _, line := range b.broken {
		if err := visitor.Unparsable(line); err != nil {
			return err
		}
	}
	return nil
}

// parse turns a batch's lines into its tweets and broken lines.
func (r *reading) parse(b *batch) {
	var lines, notices int64
	number, blank := b.firstLine-1, false
	b.tweets = make([]Tweet, 0, 128)
	for line := range bytes.Lines(*b.lines) {
		number++
		// Joined files bring their byte order marks along.
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
			blank = true
			continue
		}
		lines++
		before := len(b.tweets)
		var err error
		if b.tweets, err = appendLine(b.tweets, line); err != nil {
			b.broken = append(b.broken, line)
			r.brokenLine(b.file, number, err)
		} else if len(b.tweets) == before {
			notices++
		}
	}
	if blank {
		b.broken = append(b.broken, nil)
	}
	r.count(func(s *Summary) {
		s.Lines += lines
		s.Notices += notices
	})
}

// text reads a stream that is no container. It returns the line that it reached.
func (r *reading) text(ctx context.Context, name string, stream *bufio.Reader) (int64, error) {
	if mark, _ := stream.Peek(1); len(mark) > 0 && mark[0] >= 0xef {
		stream = buffered(transform.NewReader(stream, unicode.BOMOverride(transform.Nop)))
	}
	peeked, err := stream.Peek(stream.Size())
	head := string(peeked)
	// The first line tells how lines end, since a text in quotes may hold any line break.
	if first, _, _ := strings.Cut(head, "\n"); strings.Contains(strings.TrimRight(first, "\r"), "\r") {
		stream, head = buffered(crToLF{stream}), strings.ReplaceAll(head, "\r", "\n")
	}
	if isIndented(head) {
		return r.indentedJSON(ctx, name, stream)
	}
	if layout, ok := findLayout(head); ok {
		return r.csv(ctx, name, stream, layout)
	}
	// Look for any JSON key, not for a brace: in a split file the first line is the tail of another.
	if strings.Contains(head, `":`) || strings.TrimSpace(head) == "" {
		return r.jsonLines(ctx, name, stream)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	r.count(func(s *Summary) {
		s.Ignored.add(Problem{File: name, Cause: "it is neither JSON lines nor a table with the columns id and text"})
	})
	return 0, nil
}

// crToLF reads a text whose lines end in CR alone, as Excel for Mac saves them.
type crToLF struct{ io.Reader }

func (c crToLF) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	return copy(p, bytes.ReplaceAll(p[:n], []byte{'\r'}, []byte{'\n'})), err
}

func (r *reading) jsonLines(ctx context.Context, name string, stream io.Reader) (int64, error) {
	var rest []byte // the start of a line
	for line := int64(1); ; {
		block, _ := r.blocks.Get().(*[]byte)
		if block == nil {
			block = new([]byte)
		}
		data := slices.Grow((*block)[:0], blockSize+min(2*len(rest), MaxLine))
		data, err := fill(append(data, rest...), stream)
		whole := bytes.LastIndexByte(data, '\n') + 1
		switch {
		case len(data)-whole > MaxLine:
			data, err = data[:whole], errLongLine
		case errors.Is(err, io.EOF):
			whole = len(data)
		}
		*block = data[:whole]
		rest = append(rest[:0], data[whole:]...)
		b := batch{file: name, firstLine: line, lines: block}
		line += int64(bytes.Count(*block, []byte{'\n'}))
		if err := r.send(ctx, b); err != nil {
			return line, err
		}
		if errors.Is(err, io.EOF) {
			return line, nil
		}
		if err != nil {
			return line, err
		}
	}
}

// fill reads until data is full. Unlike io.ReadFull, it keeps the end of a
// stream apart from a decompressor's io.ErrUnexpectedEOF.
func fill(data []byte, stream io.Reader) (_ []byte, err error) {
	for len(data) < cap(data) && err == nil {
		var n int
		n, err = stream.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
	}
	return data, err
}

func (r *reading) csv(ctx context.Context, name string, stream io.Reader, l layout) (reached int64, err error) {
	out := &batcher{reading: r, file: name}
	err = l.rows(stream, func(line int64, row []string) error {
		reached = line + 1
		t, problem := l.tweet(row)
		if problem != nil {
			return out.add(ctx, line, []byte(strings.Join(row, "\t")), nil, problem)
		}
		return out.add(ctx, line, nil, []Tweet{t}, nil)
	})
	return reached, errors.Join(err, out.flush(ctx))
}

// A batcher sends on the records of a file that has to be parsed from start to
// end on one core: rows of CSV, or values of indented JSON.
type batcher struct {
	reading *reading
	file    string

	batch            batch
	records, notices int64
}

// add takes what was made of one record. Its text is needed only if it has a problem.
func (b *batcher) add(ctx context.Context, line int64, text []byte, tweets []Tweet, problem error) error {
	b.records++
	b.batch.tweets = append(b.batch.tweets, tweets...)
	if problem != nil {
		b.batch.broken = append(b.batch.broken, text)
		b.reading.brokenLine(b.file, line, problem)
	} else if len(tweets) == 0 {
		b.notices++
	}
	if b.records < rowsABatch && len(b.batch.tweets) < rowsABatch {
		return nil
	}
	return b.flush(ctx)
}

func (b *batcher) flush(ctx context.Context) error {
	b.reading.count(func(s *Summary) {
		s.Lines += b.records
		s.Notices += b.notices
	})
	full := b.batch
	*b = batcher{reading: b.reading, file: b.file}
	return b.reading.send(ctx, full)
}
