package parquet

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/pierrec/lz4/v4"
)

var errPageGrows = errors.New("a page unpacks to more than its header says")

// A boundedCodec unpacks a page into the buffer that its header asked for. The
// library's own codecs go on to whatever size the packed bytes ask for.
type boundedCodec struct {
	compress.Codec
	unpack func(page, packed []byte) ([]byte, error)
}

func (c boundedCodec) Decode(page, packed []byte) ([]byte, error) {
	return c.unpack(page[:cap(page)], packed)
}

func boundedCodecs() []compress.Codec {
	return []compress.Codec{
		boundedCodec{&parquet.Snappy, unpackSnappy},
		boundedCodec{&parquet.Zstd, unpackZstd},
		boundedCodec{&parquet.Gzip, unpackGzip},
		boundedCodec{&parquet.Brotli, unpackBrotli},
		boundedCodec{&parquet.Lz4Raw, unpackLZ4},
	}
}

func unpackSnappy(page, packed []byte) ([]byte, error) {
	if size, err := s2.DecodedLen(packed); err == nil && size > len(page) {
		return nil, errPageGrows
	}
	return s2.Decode(page, packed)
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(maxPage))
})

func unpackZstd(page, packed []byte) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(packed, page[:0])
}

func unpackGzip(page, packed []byte) ([]byte, error) {
	stream, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return readPage(page, stream)
}

func unpackBrotli(page, packed []byte) ([]byte, error) {
	return readPage(page, brotli.NewReader(bytes.NewReader(packed)))
}

func unpackLZ4(page, packed []byte) ([]byte, error) {
	size, err := lz4.UncompressBlock(packed, page)
	return page[:max(size, 0)], err
}

// readPage reads a stream to its end, where its checksum is.
func readPage(page []byte, stream io.Reader) ([]byte, error) {
	unpacked := bytes.NewBuffer(page[:0])
	size, err := unpacked.ReadFrom(io.LimitReader(stream, int64(len(page))+1))
	if size > int64(len(page)) {
		return nil, errPageGrows
	}
	return unpacked.Bytes(), err
}
