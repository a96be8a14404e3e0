package transport

import (
	"errors"
	"io"
)

// Marked reads a reply's body, and passes its failure through mark, which tells
// it from a failure of the disk that the body is copied to. The failure is
// repeated, so that it is not lost on a look ahead.
func Marked(body io.ReadCloser, mark func(error) error) io.ReadCloser {
	return &marked{ReadCloser: body, mark: mark}
}

type marked struct {
	io.ReadCloser
	mark    func(error) error
	failure error
}

func (m *marked) Read(p []byte) (int, error) {
	if m.failure != nil {
		return 0, m.failure
	}
	n, err := m.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		m.failure = m.mark(err)
		return n, m.failure
	}
	return n, err
}
