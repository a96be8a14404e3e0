// Package pytorch reads what torch.save writes, without running it.
//
// Since PyTorch 1.6 that is a zip archive of one folder, with a pickle in
// data.pkl and the values of each storage in data/KEY. Before, it was five
// pickles in a row (a magic number, a version, the system, the object and the
// storages' keys), and then each storage: a 64-bit count and its values.
//
// A tensor is a view of a storage, and tied weights share one. A file whose
// storages are missing, or too small for their tensors, is refused.
package pytorch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/ingeotec/acervo/internal/format/pickle"
	"github.com/ingeotec/acervo/internal/format/tensor"
)

// ErrTruncated marks a file that ends too soon.
var ErrTruncated = errors.New("the file is cut short")

// A File is what was saved. After an error it holds the names met until then.
type File struct {
	Names    []pickle.Name // all that loading it would import
	Tensors  []Tensor
	Storages map[string]*Storage // by key
}

// A Tensor is named by the keys that lead to it.
type Tensor struct {
	tensor.Named
	Storage *Storage
	Offset  int64 // in elements
}

// A Storage holds the values of one tensor or more.
type Storage struct {
	Name  string // that of its first tensor
	Float tensor.Float
	Size  int64 // in bytes
	tensor.Summary

	key   string
	count int64 // as the pickle gives it
}

// Starts reports whether a file starts as torch.save starts one.
func Starts(head []byte) bool {
	return startsAsLegacy(head) || startsAsZip(head) && bytes.Contains(head[:min(len(head), 300)], []byte("/data.pkl"))
}

// scanBuffer is large enough that a file in a bucket costs few requests.
const scanBuffer = 1 << 20

// readPickle reads the next pickle, and notes its names.
func (f *File) readPickle(r *bufio.Reader) (pickle.Value, error) {
	p, err := pickle.Read(r)
	f.Names = append(f.Names, p.Names...)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("%w: it ends inside a pickle", ErrTruncated)
	}
	return p.Value, err
}

// scan sums up the storage's values, which r gives next.
func (s *Storage) scan(r io.Reader, buffer []byte) (err error) {
	s.Summary, err = s.Float.Scan(r, s.Size, buffer)
	if err != nil {
		return fmt.Errorf("%w: it ends inside the tensor %.80q", ErrTruncated, s.Name)
	}
	return nil
}
