package pack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
)

// A buffer has room for any block that is sent.
type buffer [headerSize + maxBlock]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// A Packer packs a range of one file.
type Packer struct {
	Layout         Layout
	Offset, Length int64
	// Permit, if set, is given the work of coding each block, whose plain length
	// it is told. If it returns without calling code, the block goes as it is.
	Permit func(length int64, code func())
}

// Copy reads the range's bytes from plain and writes them to w, a block at a
// time. It returns how many packed bytes it wrote. If plain ends early, that is an io.ErrUnexpectedEOF.
func (p Packer) Copy(w io.Writer, plain io.Reader) (written int64, err error) {
	raw, coded := buffers.Get().(*buffer), buffers.Get().(*buffer)
	defer buffers.Put(raw)
	defer buffers.Put(coded)
	for done := int64(0); done < p.Length; {
		span := p.Layout.block(p.Offset+done, p.Length-done)
		block := raw[:headerSize+span.Length]
		if err := readAll(plain, block[headerSize:]); err != nil {
			return written, err
		}
		n, err := w.Write(p.shortest(span, block, coded))
		written += int64(n)
		if err != nil {
			return written, err
		}
		done += span.Length
	}
	return written, nil
}

// shortest seals and returns the raw block, or a coded one if that is shorter.
func (p Packer) shortest(span Span, block []byte, spare *buffer) []byte {
	plain, kind := block[headerSize:], Raw
	code := func() {
		if span.Kind == Raw {
			return
		}
		c := coders.Get().(*coder)
		defer coders.Put(c)
		if coded := c.encode(spare[:headerSize], span, plain); len(coded) < len(block) {
			block, kind = coded, span.Kind
		}
	}
	if p.Permit == nil {
		code()
	} else {
		p.Permit(span.Length, code)
	}
	seal(block, kind, len(plain))
	return block
}

// readAll is io.ReadFull where no end is expected.
func readAll(r io.Reader, p []byte) error {
	_, err := io.ReadFull(r, p)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// A Reader unpacks a stream. It gives out no byte of a block until all of it has come and is sound.
type Reader struct {
	packed         io.Reader
	payload, plain *buffer
	unread         []byte
	err            error
}

// NewReader returns a reader of the plain bytes. A stream that ends inside a
// block gives io.ErrUnexpectedEOF, and a bad block ErrDamaged.
func NewReader(packed io.Reader) *Reader {
	return &Reader{packed: packed, payload: buffers.Get().(*buffer), plain: buffers.Get().(*buffer)}
}

// Close frees the reader's buffers for the next one. It leaves the stream open.
func (r *Reader) Close() error {
	if r.payload != nil {
		buffers.Put(r.payload)
		buffers.Put(r.plain)
	}
	*r = Reader{err: io.ErrClosedPipe}
	return nil
}

func (r *Reader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 && r.err == nil {
		r.unread, r.err = r.next()
	}
	if r.err != nil {
		return 0, r.err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// next returns the plain bytes of the next block.
func (r *Reader) next() ([]byte, error) {
	header := r.payload[:headerSize]
	if _, err := io.ReadFull(r.packed, header); err != nil {
		return nil, err
	}
	kind := Kind(header[0])
	plainLength := binary.LittleEndian.Uint32(header[1:])
	packedLength := binary.LittleEndian.Uint32(header[5:])
	if plainLength == 0 || plainLength > maxBlock || packedLength > plainLength {
		return nil, fmt.Errorf("%w: it claims %d bytes packed into %d, and the limit is %d", ErrDamaged, plainLength, packedLength, maxBlock)
	}
	payload := r.payload[headerSize:][:packedLength]
	if err := readAll(r.packed, payload); err != nil {
		return nil, err
	}
	if checksum(header, payload) != binary.LittleEndian.Uint32(header[checksumAt:]) {
		return nil, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	if kind == Raw && packedLength == plainLength {
		return payload, nil
	}
	c := coders.Get().(*coder)
	defer coders.Put(c)
	plain := r.plain[:plainLength]
	if !c.decode(plain, kind, payload) {
		return nil, fmt.Errorf("%w: it does not hold the %d bytes of kind %d that it claims", ErrDamaged, plainLength, kind)
	}
	return plain, nil
}
