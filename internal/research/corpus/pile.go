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

// A Pile sorts messages by ID, on disk, and keeps one copy of each.
type Pile struct {
	file *os.File

	mu   sync.Mutex
	runs []*io.SectionReader
	size int64
}

// NewPile starts a pile in a folder. It holds text, so its file is private,
// and is gone however the process ends.
func NewPile(dir string) (*Pile, error) {
	file, err := durable.Scratch(dir, ".acervo-pile-")
	if err != nil {
		return nil, err
	}
	return &Pile{file: file}, nil
}

// Close frees the disk.
func (p *Pile) Close() { _ = p.file.Close() }

// compare orders messages by ID, and the copies of one so that the same comes
// first whatever order they came in, and is the most complete.
func compare(a, b *Message) int {
	if a.ID != b.ID {
		return cmp.Compare(a.ID, b.ID)
	}
	return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(len(b.Line), len(a.Line)),
		cmp.Compare(b.Region, a.Region), cmp.Compare(b.User, a.User), bytes.Compare(a.Line, b.Line))
}

// A feeder adds messages to a pile from one goroutine.
type feeder struct {
	pile    *Pile
	encoded []byte
	places  []place
}

// A place finds a message in feeder.encoded.
type place struct {
	id     int64
	offset int
}

func (f *feeder) add(m Message) error {
	f.places = append(f.places, place{m.ID, len(f.encoded)})
	f.encoded = appendMessage(f.encoded, m)
	if len(f.encoded) < runSize {
		return nil
	}
	return f.flush()
}

// flush writes what has been added as one sorted run.
func (f *feeder) flush() error {
	slices.SortFunc(f.places, func(a, b place) int {
		if a.id != b.id {
			return cmp.Compare(a.id, b.id)
		}
		first, second := messageAt(f.encoded[a.offset:]), messageAt(f.encoded[b.offset:])
		return compare(&first, &second)
	})
	kept, size := slices.CompactFunc(f.places, func(a, b place) bool { return a.id == b.id }), 0
	for _, p := range kept {
		size += sizeAt(f.encoded[p.offset:])
	}
	w := bufio.NewWriterSize(f.pile.reserve(int64(size)), 256<<10)
	for _, p := range kept {
		record := f.encoded[p.offset:]
		_, _ = w.Write(record[:sizeAt(record)]) // Flush reports it
	}
	f.encoded, f.places = f.encoded[:0], f.places[:0]
	return w.Flush()
}

func (p *Pile) reserve(size int64) io.Writer {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.runs = append(p.runs, io.NewSectionReader(p.file, p.size, size))
	p.size += size
	return io.NewOffsetWriter(p.file, p.size-size)
}

func appendMessage(data []byte, m Message) []byte {
	data = binary.LittleEndian.AppendUint64(data, uint64(m.ID))
	data = binary.LittleEndian.AppendUint64(data, uint64(m.User))
	data = append(binary.LittleEndian.AppendUint32(data, uint32(m.Region)), byte(m.Outcome))
	return append(binary.LittleEndian.AppendUint32(data, uint32(len(m.Line))), m.Line...)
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
func (p *Pile) each(ctx context.Context, progress io.Writer, visit func(Message)) error {
	var merge runHeap
	for _, section := range p.runs {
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
		if err := merge[0].next(); err == nil {
			heap.Fix(&merge, 0)
		} else if heap.Pop(&merge); !errors.Is(err, io.EOF) {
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
