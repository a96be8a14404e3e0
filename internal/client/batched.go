package client

import (
	"bufio"
	"io"
	"time"
)

const (
	// writeSize is how much goes to the network at once. In net/http's pieces of 32 KiB,
	// waking the two ends would cost a tenth of the processor's time.
	writeSize = 256 << 10
	// longestBatch keeps an upload that packs to almost nothing from seeming dead to the daemon.
	longestBatch = time.Second
)

// A batchedWriter joins small writes, until there are writeSize bytes or longestBatch has passed.
type batchedWriter struct {
	buffer  *bufio.Writer
	flushed time.Time
}

func newBatchedWriter(w io.Writer) *batchedWriter {
	return &batchedWriter{bufio.NewWriterSize(w, writeSize), time.Now()}
}

func (w *batchedWriter) Write(p []byte) (int, error) {
	n, err := w.buffer.Write(p)
	if err != nil || time.Since(w.flushed) < longestBatch {
		return n, err
	}
	return n, w.flush()
}

func (w *batchedWriter) flush() error {
	w.flushed = time.Now()
	return w.buffer.Flush()
}

// inLargeWrites is a request body that is sent writeSize bytes at a time, if its length is not known.
type inLargeWrites struct{ io.Reader }

func (b inLargeWrites) WriteTo(w io.Writer) (int64, error) {
	return io.CopyBuffer(w, b.Reader, make([]byte, writeSize))
}
