package corpus

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/ingeotec/acervo/internal/base/durable"
)

// runSize is the memory in which each core sorts messages before it writes them.
var runSize = 16 << 20

// headSize is that of a message on disk, up to its line.
const headSize = 8 + 8 + 4 + 1 + 4

// A Sorter sorts messages by ID, on disk, and keeps one copy of each.
type Sorter struct {
	file *os.File

	mu   sync.Mutex
	runs []*io.SectionReader
	size int64
}

// NewSorter starts a sorter in a folder. It holds text, so its file is private,
// and is gone however the process ends.
func NewSorter(dir string) (*Sorter, error) {
	file, err := durable.Scratch(dir, ".acervo-sort-")
	if err != nil {
		return nil, err
	}
	return &Sorter{file: file}, nil
}

// Close frees the disk.
func (s *Sorter) Close() { _ = s.file.Close() }

// compare orders messages by ID. Among the copies of one tweet the most complete
// comes first, and no tie depends on the order in which they were read.
func compare(a, b *Message) int {
	if a.ID != b.ID {
		return cmp.Compare(a.ID, b.ID)
	}
	return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(len(b.Line), len(a.Line)),
		cmp.Compare(b.Region, a.Region), cmp.Compare(b.User, a.User), bytes.Compare(a.Line, b.Line))
}

// A runWriter adds messages to a sorter from one goroutine.
type runWriter struct {
	sorter  *Sorter
	encoded []byte
	places  []place
}

// A place finds a message in runWriter.encoded.
type place struct {
	id     int64
	offset int
}

func (w *runWriter) add(m Message) error {
	w.places = append(w.places, place{m.ID, len(w.encoded)})
	w.encoded = appendMessage(w.encoded, m)
	if len(w.encoded) < runSize {
		return nil
	}
	return w.flush()
}

// flush writes what has been added as one sorted run.
func (w *runWriter) flush() error {
	slices.SortFunc(w.places, func(a, b place) int {
		if a.id != b.id {
			return cmp.Compare(a.id, b.id)
		}
		first, second := messageAt(w.encoded[a.offset:]), messageAt(w.encoded[b.offset:])
		return compare(&first, &second)
	})
	kept := slices.CompactFunc(w.places, func(a, b place) bool { return a.id == b.id })
	size := 0
	for _, p := range kept {
		size += sizeAt(w.encoded[p.offset:])
	}
	out := bufio.NewWriterSize(w.sorter.reserve(int64(size)), 256<<10)
	for _, p := range kept {
		record := w.encoded[p.offset:]
		_, _ = out.Write(record[:sizeAt(record)]) // Flush reports it
	}
	w.encoded, w.places = w.encoded[:0], w.places[:0]
	return out.Flush()
}

func (s *Sorter) reserve(size int64) io.Writer {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, io.NewSectionReader(s.file, s.size, size))
	s.size += size
	return io.NewOffsetWriter(s.file, s.size-size)
}

func appendMessage(data []byte, m Message) []byte {
	data = binary.LittleEndian.AppendUint64(data, uint64(m.ID))
	data = binary.LittleEndian.AppendUint64(data, uint64(m.User))
	data = binary.LittleEndian.AppendUint32(data, uint32(m.Region))
	data = append(data, byte(m.Outcome))
	data = binary.LittleEndian.AppendUint32(data, uint32(len(m.Line)))
	return append(data, m.Line...)
}

func sizeAt(data []byte) int { return headSize + int(binary.LittleEndian.Uint32(data[21:])) }

func messageAt(data []byte) Message {
	return Message{
		ID: int64(binary.LittleEndian.Uint64(data)), User: int64(binary.LittleEndian.Uint64(data[8:])),
		Region: int32(binary.LittleEndian.Uint32(data[16:])), Outcome: Outcome(data[20]), Line: data[headSize:sizeAt(data)],
	}
}

// each visits the messages once, by rising ID. A line is good until visit
// returns. The bytes that it goes through go to progress.
func (s *Sorter) each(ctx context.Context, progress io.Writer, visit func(Message)) error {
	var merge runHeap
	for _, section := range s.runs {
		r := &run{r: bufio.NewReaderSize(io.TeeReader(section, progress), 16<<10)}
		if err := r.next(); err == nil {
			merge = append(merge, r)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
	}
	heap.Init(&merge)
	for n, last := 0, int64(0); len(merge) > 0; n++ {
		if n%4096 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if m := merge[0].Message; n == 0 || m.ID != last {
			visit(m)
			last = m.ID
		}
		switch err := merge[0].next(); {
		case err == nil:
			heap.Fix(&merge, 0)
		case errors.Is(err, io.EOF):
			heap.Pop(&merge)
		default:
			return err
		}
	}
	return nil
}

// A run is being merged, and stands at a message.
type run struct {
	Message
	r      *bufio.Reader
	record []byte
}

func (r *run) next() error {
	head, err := r.r.Peek(headSize)
	if err != nil {
		return err
	}
	r.record = slices.Grow(r.record[:0], sizeAt(head))[:sizeAt(head)]
	if _, err := io.ReadFull(r.r, r.record); err != nil {
		return err
	}
	r.Message = messageAt(r.record)
	return nil
}

type runHeap []*run

func (h runHeap) Len() int           { return len(h) }
func (h runHeap) Less(i, j int) bool { return compare(&h[i].Message, &h[j].Message) < 0 }
func (h runHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)        { *h = append(*h, r.(*run)) }

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
