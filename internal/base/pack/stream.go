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
		if span.Kind == Decimals && !mostlyNumerals(plain) {
			span.Kind = Text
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

func (r *Reader) Read(p []byte) (n int, err error) {
	if len(r.unread) > 0 {
		n = copy(p, r.unread)
		r.unread = r.unread[n:]
	} else if r.err == nil {
		n, r.err = r.readBlock(p)
	}
	return n, r.err
}

// readBlock unpacks the next block straight into p if it fits, and otherwise keeps the rest unread.
func (r *Reader) readBlock(p []byte) (int, error) {
	kind, length, payload, err := r.receive()
	if err != nil {
		return 0, err
	}
	c := coders.Get().(*coder)
	defer coders.Put(c)
	fits := length <= len(p)
	plain := r.plain[:length]
	if fits {
		plain = p[:length:length]
	}
	if !c.decode(plain, kind, payload) {
		return 0, fmt.Errorf("%w: it does not hold the %d bytes of kind %d that it claims", ErrDamaged, length, kind)
	}
	if !fits {
		r.unread = plain[copy(p, plain):]
	}
	return min(length, len(p)), nil
}

// receive reads the next block, and checks its header and checksum.
func (r *Reader) receive() (_ Kind, length int, payload []byte, _ error) {
	header := r.payload[:headerSize]
	if _, err := io.ReadFull(r.packed, header); err != nil {
		return 0, 0, nil, err
	}
	plainLength := binary.LittleEndian.Uint32(header[1:])
	packedLength := binary.LittleEndian.Uint32(header[5:])
	if plainLength == 0 || plainLength > maxBlock || packedLength > plainLength {
		return 0, 0, nil, fmt.Errorf("%w: it claims %d bytes packed into %d, and the limit is %d", ErrDamaged, plainLength, packedLength, maxBlock)
	}
	payload = r.payload[headerSize:][:packedLength]
	if err := readAll(r.packed, payload); err != nil {
		return 0, 0, nil, err
	}
	if checksum(header, payload) != binary.LittleEndian.Uint32(header[checksumAt:]) {
		return 0, 0, nil, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	return Kind(header[0]), int(plainLength), payload, nil
}
