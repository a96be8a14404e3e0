package origin

import (
	"context"
	"io"
)

// ReaderAt reads RELEASE/PATH, which has that size, with a request for each call. It does not verify it.
func (s *Set) ReaderAt(ctx context.Context, release, path string, size int64) io.ReaderAt {
	return io.NewSectionReader(readerAt{ctx, s, release, path}, 0, size)
}

type readerAt struct {
	ctx           context.Context
	set           *Set
	release, path string
}

// ReadAt demotes no origin, since one that cannot send a part may be the best for whole files.
func (r readerAt) ReadAt(p []byte, offset int64) (n int, err error) {
	for _, o := range r.set.ranked() {
		if n, err = r.readFrom(o, p, offset); err == nil {
			break
		}
	}
	return n, err
}

func (r readerAt) readFrom(o Origin, p []byte, offset int64) (int, error) {
	body, err := o.Open(r.ctx, r.release, r.path, Range{offset, int64(len(p))})
	if err != nil {
		return 0, err
	}
	defer body.Close()
	return io.ReadFull(body, p)
}
