package corpus

import (
	"cmp"
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/progress"
)

const laneBatch = 64 << 10

// Distribute goes through the messages by rising ID, and route sends each message down
// any number of lanes. A lane is opened by its first message, and its consumer
// runs on a goroutine of its own.
func (s *Sorter) Distribute(ctx context.Context, display *progress.Display,
	route func(m Message, send func(lane int32)), consume func(lane int32, messages iter.Seq[Message]) error,
) error {
	bar := display.Bar("counting", s.size)
	defer bar.Done()
	group, distributing := errgroup.WithContext(ctx)
	lanes := map[int32]*lane{}
	var current Message
	send := func(number int32) {
		l := lanes[number]
		if l == nil {
			l = &lane{batches: make(chan []byte, 4)}
			lanes[number] = l
			group.Go(func() error { return consume(number, l.messages) })
		}
		l.batch = appendMessage(l.batch, current)
		if len(l.batch) >= laneBatch {
			l.flush(distributing)
		}
	}
	group.Go(func() error {
		defer func() {
			for _, l := range lanes {
				l.flush(distributing)
				close(l.batches)
			}
		}()
		return s.each(distributing, bar, func(m Message) {
			current = m
			route(m, send)
		})
	})
	return cmp.Or(group.Wait(), ctx.Err()) // a late interruption may have dropped a batch
}

type lane struct {
	batch   []byte
	batches chan []byte
}

func (l *lane) flush(ctx context.Context) {
	select {
	case l.batches <- l.batch:
	case <-ctx.Done():
	}
	l.batch = make([]byte, 0, laneBatch+laneBatch/16)
}

func (l *lane) messages(yield func(Message) bool) {
	for batch := range l.batches {
		for ; len(batch) > 0; batch = batch[sizeAt(batch):] {
			if !yield(messageAt(batch)) {
				return
			}
		}
	}
}
