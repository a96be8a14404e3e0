package check

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/durable"
)

// A Trace is what an inspection leaves that grows with its file, such as a hash
// of each row. Unlike a sketch it is never cached: it lasts as long as the
// process, and spares the rules between files a second pass.
type Trace struct {
	spool  *spool
	blocks []traceBlock
	err    error
}

// A traceBlock is in memory, or else in the spool's file.
type traceBlock struct {
	data   []byte
	offset int64
	size   int
}

// AddToTrace appends a copy of a block to the file's trace, if one is kept.
func (f *File) AddToTrace(data []byte) {
	if t := f.trace; t != nil && t.err == nil && len(data) > 0 {
		var block traceBlock
		block, t.err = t.spool.keep(data)
		t.blocks = append(t.blocks, block)
	}
}

// Each gives visit the blocks as they were added. It must not keep or change them.
func (t *Trace) Each(ctx context.Context, visit func(block []byte)) error {
	var buffer []byte
	for _, block := range t.blocks {
		if err := ctx.Err(); err != nil {
			return err
		}
		if block.data != nil {
			visit(block.data)
			continue
		}
		buffer = slices.Grow(buffer[:0], block.size)[:block.size]
		if _, err := t.spool.file.ReadAt(buffer, block.offset); err != nil {
			return err
		}
		visit(buffer)
	}
	return nil
}

// spoolMemory is how much a spool holds before it needs a file.
const spoolMemory = 16 << 20

// A spool holds the traces of many files, in one temporary file.
type spool struct {
	mu       sync.Mutex
	inMemory int
	file     *os.File
	end      int64
}

func (s *spool) keep(data []byte) (block traceBlock, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inMemory+len(data) <= spoolMemory {
		s.inMemory += len(data)
		return traceBlock{data: slices.Clone(data)}, nil
	}
	if s.file == nil {
		s.file, err = durable.Scratch("", "acervo-trace-")
	}
	if err == nil {
		_, err = s.file.WriteAt(data, s.end)
	}
	if err != nil {
		return block, fmt.Errorf("comparing large files needs a temporary file: %w; set TMPDIR to a folder with room", err)
	}
	block = traceBlock{offset: s.end, size: len(data)}
	s.end += int64(len(data))
	return block, nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}

// Traces returns the items' traces. It inspects again those that this process has not read.
func (s *Set) Traces(ctx context.Context, items []*Item) (map[*Item]*Trace, error) {
	traces := make(map[*Item]*Trace, len(items))
	for _, it := range items {
		inspection, err := it.Inspection(ctx)
		if err != nil {
			return nil, err
		}
		traces[it] = inspection.trace
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), MaxParallel))
	for _, it := range items {
		if traces[it] == nil {
			trace := &Trace{spool: &s.spool}
			traces[it] = trace
			group.Go(func() error { return it.retrace(ctx, trace) })
		}
	}
	return traces, group.Wait()
}

func (it *Item) retrace(ctx context.Context, trace *Trace) error {
	file, err := it.Open(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()

	formats := it.source.Formats()
	f := &File{Subject: formats.Subject(it.source.Collection(), it.Artifact), trace: trace}
	if _, err := formats.inspect(f, file, func() (io.ReaderAt, error) { return file, nil }); err != nil {
		return fmt.Errorf("%s: %w", it.Path, err)
	}
	return trace.err
}
