package huggingface

import (
	"context"
	"errors"
	"io"
	stdsync "sync"

	"github.com/minio/crc64nvme"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/sync"
)

// A content is a file on its way to LFS. The Hub chooses the size of the parts,
// so their checksums are worked out as they are sent, and joined into the file's.
type content struct {
	sync.File
	sent stdsync.Map // of part, by offset
}

type part struct {
	io.ReadCloser
	length, left int64
	crc          uint64
	whole        func()
	damaged      func() error
}

// Range implements hub.Content.
func (c *content) Range(ctx context.Context, offset, length int64) (io.ReadCloser, error) {
	r, err := c.File.Range(ctx, offset, length)
	p := &part{ReadCloser: r, length: length, left: length, damaged: func() error { return c.damaged(ctx) }}
	p.whole = func() { c.sent.Store(offset, *p) }
	return p, err
}

func (p *part) Read(b []byte) (int, error) {
	n, err := p.ReadCloser.Read(b)
	if p.left, p.crc = p.left-int64(n), crc64nvme.Update(p.crc, b[:n]); p.left == 0 {
		p.whole()
	} else if errors.Is(err, io.EOF) {
		err = p.damaged()
	}
	return n, err
}

// Check implements hub.Content.
func (c *content) Check(ctx context.Context) error {
	var crc uint64
	for offset := int64(0); offset < c.Size; {
		value, ok := c.sent.Load(offset)
		if !ok {
			return fault.Unavailable.Errorf("the Hub's storage accepted a part that was not sent whole")
		}
		p := value.(part)
		crc, offset = blob.JoinCRC(crc, p.crc, p.length), offset+p.length
	}
	if crc != c.Checksums.Whole() {
		return c.damaged(ctx)
	}
	return nil
}

// damaged reads the file again, which tells a damaged blob from a bad read.
func (c *content) damaged(ctx context.Context) error {
	if err := c.Verify(ctx); err != nil {
		return err
	}
	return fault.Unavailable.Errorf("the daemon's copy was misread")
}
