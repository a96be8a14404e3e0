package check

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/format/table"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var (
	ruleCompression = errorRule("file/wrong-compression", "The file is not compressed in the way that its name says.",
		"compress or unpack it to fit its name")
	ruleGzip = errorRule("file/broken-gzip", "The file's gzip stream is cut short, or fails its checksum.",
		"copy or download it again")
	ruleLimit = errorRule("file/past-limit", "A table has a line longer than 1 MiB, or a gzip stream grows to more than 100 times its size.",
		"check that it is the right file")
	ruleTwins = errorRule("file/same-bytes", "Two cells are filled with the same bytes.",
		"replace the copy with the right file")
)

// HeadSize is how much of a file's start tells what it is.
const HeadSize = 8 << 10

// inspectContent sees that a file is the sort of thing its name promises, and
// only then gives it to its format's inspector, without its gzip.
func inspectContent(f *file, inspect func(*file)) {
	if impostor(f) {
		return
	}
	found, named := compressionOf(f), compressionNamed(f.Path)
	switch {
	case f.Format == collection.Bytes && named == "":
		return // many formats are archives inside
	case found != named:
		f.add(ruleCompression, 0, "the name promises %s, but the file is %s", described(named), described(found))
	}
	// A misnamed table is still read, because it may hold tweet text.
	switch streams := isTable(f.Format); {
	case found == "" && (named == "" || streams):
		inspect(f)
	case found == "gzip" && (streams || named == found && (f.Format == collection.Bytes || f.Format == collection.CoNLLU)):
		inspectGzip(f, inspect)
	case found == named && f.Format != collection.Bytes:
		f.add(ruleNotInspected, 0, "the format %s is not read inside %s", f.Format, found)
	}
}

func inspectGzip(f *file, inspect func(*file)) {
	misnamed := slices.Clone(f.breaches)
	f.r = bufio.NewReaderSize(table.Gunzip(f.r), f.r.Size())
	switch inner := compressionOf(f); {
	case impostor(f):
	case inner != "" && f.Format != collection.Bytes:
		f.add(ruleCompression, 0, "inside the gzip stream is %s", described(inner))
	default:
		inspect(f)
	}
	if f.forbidden() {
		return
	}
	_, err := io.Copy(io.Discard, f.r)
	if err == nil {
		return
	}
	// What was read from a damaged stream says nothing of the true file.
	*f = file{Subject: f.Subject, report: report{misnamed}}
	switch {
	case !errors.Is(err, table.ErrExpansion):
		f.add(ruleGzip, 0, "%v", err)
	case f.Format == collection.Bytes:
		f.add(ruleNotInspected, 0, "%v, so its end was not read", err)
	default:
		f.add(ruleLimit, 0, "%v", err)
	}
}

// CutShort reports whether a finding says that its file ends too soon.
func CutShort(f release.Finding) bool {
	return f.Rule == ruleGzip.ID || strings.HasSuffix(f.Rule, "/truncated")
}

var compressions = []struct{ name, magic, suffix string }{
	{"gzip", "\x1f\x8b\x08", ".gz"},
	{"zstd", "\x28\xb5\x2f\xfd", ".zst"},
	{"bzip2", "BZh", ".bz2"},
	{"xz", "\xfd7zXZ\x00", ".xz"},
	{"zip", "PK\x03\x04", ".zip"},
}

func compressionOf(f *file) string {
	head, _ := f.r.Peek(HeadSize)
	for _, c := range compressions {
		if bytes.HasPrefix(head, []byte(c.magic)) && !startsAsSafetensors(head) {
			return c.name
		}
	}
	return ""
}

func compressionNamed(name string) string {
	for _, c := range compressions {
		if strings.HasSuffix(name, c.suffix) {
			return c.name
		}
	}
	return ""
}

func described(compression string) string {
	switch compression {
	case "":
		return "uncompressed data"
	case "zip":
		return "a zip archive, such as Excel, Keras 3 and PyTorch write"
	}
	return compression + " data"
}

// startsAsSafetensors tells the length that opens such a file from the magic
// number that it may happen to equal.
func startsAsSafetensors(head []byte) bool {
	return len(head) > 8 && string(head[4:9]) == "\x00\x00\x00\x00{"
}

func hasByteOrderMark(f *file) bool {
	start, _ := f.r.Peek(3)
	return bytes.HasPrefix(start, []byte("\uFEFF")) || bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
}

// twins reports the same bytes in two cells. It asks for no digest, which may
// cost a pass over the file, until two sizes are equal.
func twins(ctx context.Context, s *set) error {
	bySize := map[int64][]*item{}
	// Going backwards meets a base's items first, so the fresh one is the copy.
	for _, it := range slices.Backward(s.items) {
		for _, other := range bySize[it.Size] {
			if !it.fresh || it.Size == 0 {
				break
			}
			if sampleAndList(it, other) || sampleAndList(other, it) {
				continue
			}
			same, err := sameBytes(ctx, it, other)
			if err != nil {
				return err
			}
			if same {
				it.add(ruleTwins, 0, "it has the same bytes as %s", other.Path)
				break
			}
		}
		bySize[it.Size] = append(bySize[it.Size], it)
	}
	return nil
}

// sampleAndList reports whether a is the sample of b, which in a small region is all of it.
func sampleAndList(a, b *item) bool {
	return a.format == collection.TweetIDs && b.format == collection.SourceIDs && a.Region == b.Region
}

func sameBytes(ctx context.Context, a, b *item) (bool, error) {
	if a.Size != b.Size {
		return false, nil
	}
	for _, it := range []*item{a, b} {
		if it.Digest == (digest.Digest{}) {
			inspection, err := it.inspection(ctx)
			if err != nil {
				return false, err
			}
			it.Digest = inspection.Digest
		}
	}
	return a.Digest == b.Digest, nil
}
