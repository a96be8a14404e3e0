package fanout

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"
)

func TestEveryWriterGetsAllThatWasRead(t *testing.T) {
	for _, size := range []int{0, 1, inCache.chunkSize, inCache.inFlight*inCache.chunkSize*2 + 1} {
		for _, end := range []error{io.EOF, io.ErrUnexpectedEOF} {
			data := make([]byte, size)
			_, _ = rand.NewChaCha8([32]byte{}).Read(data)
			var a, b bytes.Buffer
			n, err := Copy(io.MultiReader(iotest.HalfReader(bytes.NewReader(data)), iotest.ErrReader(end)), &a, &b)
			if n != int64(size) || (err == nil) != errors.Is(end, io.EOF) || !bytes.Equal(a.Bytes(), data) || !bytes.Equal(b.Bytes(), data) {
				t.Errorf("%d bytes ending in %v: copied %d, %v", size, end, n, err)
			}
		}
	}
}

type writeSizes []int

func (s *writeSizes) Write(p []byte) (int, error) {
	*s = append(*s, len(p))
	return len(p), nil
}

func TestADiskGetsWholeChunks(t *testing.T) {
	var sizes writeSizes
	whole := forDisk.chunkSize
	_, err := CopyToDisk(iotest.HalfReader(bytes.NewReader(make([]byte, 2*whole+1))), &sizes)
	if err != nil || !slices.Equal(sizes, writeSizes{whole, whole, 1}) {
		t.Errorf("the writes had %v bytes: %v", sizes, err)
	}
}

func TestAFailingWriterEndsTheCopy(t *testing.T) {
	r, w := io.Pipe()
	full := errors.New("full")
	r.CloseWithError(full)
	if _, err := Copy(rand.NewChaCha8([32]byte{}), io.Discard, w); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}
