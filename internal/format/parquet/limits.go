package parquet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/format/dataset"
)

const (
	maxFooter     = 64 << 20
	maxNesting    = 64        // of Thrift's values
	maxPageHeader = 256 << 10 // statistics are the most of it
	maxPage       = 512 << 20 // pyarrow aims at 1 MiB, but ends a page only after a batch of values, which may be pictures
	maxPageValues = 1 << 26

	// All pages together may unpack to maxExpansion times the file's size, in
	// bytes and in values, plus a grace that spares small files.
	maxExpansion   = 1000
	expansionGrace = 64 << 20
)

var (
	errTruncated = errors.New("the file ends before its footer")
	errPastLimit = errors.New("past the limit")
)

// vetFooter sees that the footer is there, and that decoding it takes bounded memory and stack.
func vetFooter(r io.ReaderAt, size int64) error {
	var tail [8]byte
	if _, err := r.ReadAt(tail[:], max(size-8, 0)); err != nil || string(tail[4:]) != magic {
		return errTruncated
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > size-12 {
		return fmt.Errorf("the footer claims %s, more than the file has", words.Bytes(length))
	}
	if length > maxFooter {
		return fmt.Errorf("the footer of %s is %w of 64 MiB", words.Bytes(length), errPastLimit)
	}
	footer := make([]byte, length)
	if _, err := r.ReadAt(footer, size-8-length); err != nil {
		return err
	}

	protocol := new(thrift.CompactProtocol)
	if err := skipValue(protocol.NewReaderFromBytes(footer), thrift.STRUCT, 0); err != nil {
		return fmt.Errorf("the footer cannot be decoded: %w", err)
	}
	return nil
}

// skipValue passes over a Thrift value, as the library does with one that it
// does not know, but with limits on its nesting and on the schema's length.
func skipValue(r thrift.Reader, kind thrift.Type, depth int) (err error) {
	if depth > maxNesting {
		return errors.New("it is nested too deep")
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	case thrift.LIST:
		err = skipList(r, depth, maxFooter)
	case thrift.STRUCT:
		err = skipStruct(r, depth)
	default:
		err = errors.New("it holds a type that Parquet does not use")
	}
	return err
}

func skipList(r thrift.Reader, depth int, limit int32) error {
	list, err := r.ReadList()
	if list.Size > limit {
		return fmt.Errorf("a list of %s is %w", words.Count(int(list.Size), "element"), errPastLimit)
	}
	for i := int32(0); i < list.Size && err == nil; i++ {
		err = skipValue(r, list.Type, depth+1)
	}
	return err
}

func skipStruct(r thrift.Reader, depth int) error {
	const schemaField = 2 // of the footer
	var id int16
	for {
		field, err := r.ReadField()
		if field.Delta {
			field.ID += id
		}
		id = field.ID
		switch {
		case err != nil, field.Type == thrift.STOP:
			return err
		case field.Type == thrift.TRUE, field.Type == thrift.FALSE: // the type is the value
		case field.Type == thrift.LIST && depth == 0 && id == schemaField:
			err = skipList(r, depth+1, dataset.MaxColumns)
		default:
			err = skipValue(r, field.Type, depth+1)
		}
		if err != nil {
			return err
		}
	}
}

// A pageVetter holds the pages' headers to the footer and to the limits.
type pageVetter struct {
	file     io.ReaderAt
	size     int64
	buffered *bufio.Reader
	// Totals over the file.
	stored, unpacked, values int64
	largestPage              int64
}

// vetPages reads every page's header, and nothing of the pages.
func vetPages(r io.ReaderAt, file *parquet.File) (largestPage int64, err error) {
	v := &pageVetter{file: r, size: file.Size(), buffered: bufio.NewReaderSize(nil, 512)}
	for i, group := range file.Metadata().RowGroups {
		if group.NumRows < 0 || group.NumRows > 0 && len(group.Columns) == 0 {
			return 0, fmt.Errorf("row group %d claims %d rows in %d columns", i+1, group.NumRows, len(group.Columns))
		}
		for _, chunk := range group.Columns {
			if err := v.vetChunk(&chunk.MetaData); err != nil {
				return 0, fmt.Errorf("row group %d, column %.60q: %w", i+1, nameOf(&chunk.MetaData), err)
			}
		}
	}
	return v.largestPage, nil
}

func nameOf(chunk *format.ColumnMetaData) string {
	if len(chunk.PathInSchema) == 0 {
		return ""
	}
	return chunk.PathInSchema[0]
}

// startOf returns the offset of a chunk's first page.
func startOf(chunk *format.ColumnMetaData) int64 {
	if chunk.DictionaryPageOffset != 0 {
		return chunk.DictionaryPageOffset
	}
	return chunk.DataPageOffset
}

func (v *pageVetter) vetChunk(chunk *format.ColumnMetaData) error {
	at, length := startOf(chunk), chunk.TotalCompressedSize
	if at < 0 || length < 0 || length > v.size-at || length > v.size-v.stored {
		return errors.New("the footer puts its pages outside the file")
	}
	v.stored += length

	var values int64
	for end := at + length; at < end; {
		v.buffered.Reset(io.NewSectionReader(v.file, at, min(end-at, maxPageHeader)))
		var header format.PageHeader
		protocol := new(thrift.CompactProtocol).NewReader(v.buffered)
		if err := thrift.NewDecoder(protocol).Decode(&header); err != nil {
			return fmt.Errorf("the header of the page at byte %d cannot be decoded", at)
		}
		next := at + int64(protocol.BytesRead()) + int64(header.CompressedPageSize)
		if header.CompressedPageSize < 0 || next > end {
			return fmt.Errorf("the page at byte %d claims more bytes than its column has", at)
		}
		if err := v.vetPage(&header); err != nil {
			return fmt.Errorf("the page at byte %d %w", at, err)
		}
		values += int64(header.DataPageHeader.V.NumValues) + int64(header.DataPageHeaderV2.V.NumValues)
		at = next
	}
	if values != chunk.NumValues {
		return fmt.Errorf("the footer promises %d values, and the pages %d", chunk.NumValues, values)
	}
	return nil
}

func (v *pageVetter) vetPage(header *format.PageHeader) error {
	size := int64(max(header.UncompressedPageSize, header.CompressedPageSize))
	values := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues))
	v.unpacked += size
	v.values += values
	v.largestPage = max(v.largestPage, size)
	if size > maxPage || values > maxPageValues || max(v.unpacked, v.values) > expansionGrace+maxExpansion*v.size {
		return fmt.Errorf("claims %s and %s, which is %w for a file of its size", words.Bytes(size), words.Count(values, "value"), errPastLimit)
	}
	return nil
}
