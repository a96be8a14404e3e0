package check

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/gunzip"
)

var (
	ruleCompression = ErrorRule("file/wrong-compression", "The file is not compressed in the way that its name says.",
		"compress or unpack it to fit its name")
	ruleGzip = CutShortRule("file/broken-gzip", "The file's gzip stream is cut short, or fails its checksum.",
		"copy or download it again")
	// RulePastLimit is for a file that is too much to read.
	RulePastLimit = ErrorRule("file/past-limit", "A table has a line longer than 1 MiB, or a gzip stream grows to more than 100 times its size.",
		"check that it is the right file")
	ruleSameBytes = ErrorRule("file/same-bytes", "Two files have the same bytes, and are not the settings or tokenizers of folders.",
		"replace the copy with the right file")
)

// HeadSize is how much of a file's start tells what it is.
const HeadSize = 8 << 10

// inspectContent sees that a file is the sort of thing its name promises, and
// only then gives it to its format, without its gzip.
func inspectContent(f *File, format *Format) {
	if reportImpostor(f) {
		return
	}
	opaque, guarded := format.Inspect == nil, format.Guard != nil
	found, named := compressionOf(f), compressionNamed(f.Path)
	if format.Mixed {
		format.Inspect(f)
		return
	}
	if opaque && named == "" {
		search(f, format)
		return // many formats are archives inside
	}
	if found != named {
		f.Add(ruleCompression, 0, "the name promises %s, but the file is %s", described(named), described(found))
		if opaque {
			search(f, format)
		}
		if opaque || !guarded {
			return
		}
	}
	switch {
	case found == "":
		format.Inspect(f)
	case found == "gzip" && (format.Gzip || opaque):
		inspectGzip(f, format)
	case found == named && !opaque:
		f.Add(RuleNotInspected, 0, "the format %s is not read inside %s", f.Format, found)
	}
}

// search gives an opaque file's content to its format's guard, if it has one.
func search(f *File, format *Format) {
	if format.Guard != nil {
		format.Guard.Search(f)
	}
}

// inspectGzip inspects what is inside a gzip stream, then reads on to its checksum.
func inspectGzip(f *File, format *Format) {
	opaque := format.Inspect == nil
	reportOnName := Report{slices.Clone(f.breaches)}
	f.Reader = bufio.NewReaderSize(io.TeeReader(gunzip.NewReader(f.Reader), &f.input.secrets.unpacked), f.Reader.Size())
	switch inner := compressionOf(f); {
	case reportImpostor(f):
	case opaque:
		search(f, format)
	case inner != "":
		f.Add(ruleCompression, 0, "inside the gzip stream is %s", described(inner))
	default:
		format.Inspect(f)
	}
	if f.forbidden() {
		return
	}
	_, err := io.Copy(io.Discard, f.Reader)
	if err == nil {
		return
	}
	// What was read from a damaged stream says nothing of the true file.
	*f = File{Subject: f.Subject, Report: reportOnName}
	switch {
	case !errors.Is(err, gunzip.ErrExpansion):
		f.Add(ruleGzip, 0, "%v", err)
	case opaque:
		f.Add(RuleNotInspected, 0, "%v, so its end was not read", err)
	default:
		f.Add(RulePastLimit, 0, "%v", err)
	}
}

var compressions = []struct{ name, magic, suffix string }{
	{"gzip", "\x1f\x8b\x08", ".gz"},
	{"zstd", "\x28\xb5\x2f\xfd", ".zst"},
	{"bzip2", "BZh", ".bz2"},
	{"xz", "\xfd7zXZ\x00", ".xz"},
	{"zip", "PK\x03\x04", ".zip"},
}

func compressionOf(f *File) string {
	head, _ := f.Reader.Peek(HeadSize)
	for _, c := range compressions {
		// A format that opens with a length may equal a magic number by chance.
		if bytes.HasPrefix(head, []byte(c.magic)) && f.formats.Recognise(head) == nil {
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

// Compressed reports whether the subject's name promises a compressed file.
func (s Subject) Compressed() bool { return compressionNamed(s.Path) != "" }

func described(compression string) string {
	switch compression {
	case "":
		return "uncompressed data"
	case "zip":
		return "a zip archive, such as Excel, Keras 3 and PyTorch write"
	}
	return compression + " data"
}
