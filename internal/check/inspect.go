package check

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// RuleNotInspected is for a format that meets a part of a file which it cannot read.
var RuleNotInspected = WarningRule("file/not-inspected",
	"The file may be valid, but acervo cannot read all of it, so it is known neither to be sound nor to be corrupt.",
	"load it with its own library to be sure of it")

// An Inspection is all that one pass over a file found.
type Inspection struct {
	digest.Ref                   // set by the caller, which hashes in the same pass
	Facts      release.Facts     `json:"facts"`
	Findings   []release.Finding `json:"findings,omitempty"`
	Sketch     json.RawMessage   `json:"sketch,omitempty"`

	trace *Trace // nil unless a Folder has just read the file
}

// A File is an artifact under inspection. Its format reads it, reports on it, and fills in the rest.
type File struct {
	Subject
	Reader *bufio.Reader
	// Partial says that Reader gives only the start of the file, and may end in the middle of a row.
	Partial bool
	Report

	// Facts is the format's own struct of facts, or nil. See release.Facts.
	Facts any
	// Sketch is what the rules between files need of this one, or nil. It is kept
	// as JSON for every artifact of a release, so it stays near 100 kB or under.
	Sketch any
	// Vetting is what a guarded format leaves for its Guard.Conclude.
	Vetting Vetting

	formats Formats
	input   *input
	trace   *Trace
}

// A Vetting says how much of a guarded file is known to be harmless.
type Vetting struct {
	ReachedEnd   bool
	DoubtfulLine int64 // the first line that could not be vetted, or 0
}

// RandomAccess serves formats that cannot be read from front to back. After
// it, f.Reader is not to be used.
func (f *File) RandomAccess() io.ReaderAt { return f.input }

// HasByteOrderMark reports whether what is left to read starts with the mark of UTF-8 or UTF-16.
func (f *File) HasByteOrderMark() bool {
	start, _ := f.Reader.Peek(3)
	return bytes.HasPrefix(start, []byte("\uFEFF")) || bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
}

// Inspect reads as much of stream as the subject's format needs. A format
// that needs random access calls open instead, once. What is wrong with the
// bytes becomes findings; only a failure to get them is an error.
func (formats Formats) Inspect(subject Subject, stream io.Reader, open func() (io.ReaderAt, error)) (Inspection, error) {
	return formats.inspect(&File{Subject: subject}, stream, open)
}

func (formats Formats) inspect(f *File, stream io.Reader, open func() (io.ReaderAt, error)) (Inspection, error) {
	format := formats.Get(f.Format)
	if format.Version == 0 {
		return Inspection{}, fault.Invalid.Errorf("this acervo does not know the format %q; upgrade acervo", f.Format)
	}
	in := &input{secrets: newSecretSearch()}
	in.stream = io.TeeReader(stream, in.secrets)
	in.open = sync.OnceValues(func() (io.ReaderAt, error) {
		in.searchRest() // opening may use the stream up
		return open()
	})
	reader := readers.Get().(*bufio.Reader)
	defer readers.Put(reader)
	defer reader.Reset(nil)
	reader.Reset(in)
	f.Reader, f.formats, f.input = reader, formats, in
	head, _ := f.Reader.Peek(HeadSize)
	recognised := formats.Recognise(head)
	in.secrets.spareNumbers(head, recognised)
	inspectContent(f, format)
	if format.Inspect != nil && !format.Mixed {
		nameTrueFormat(f, recognised)
	}
	if !f.forbidden() {
		in.searchRest()
	}
	if in.err != nil {
		return Inspection{}, in.err
	}
	if format.Guard != nil && format.Inspect != nil && !f.forbidden() && !f.Broke(ruleEmpty) {
		format.Guard.Conclude(f)
	}
	in.secrets.report(f)

	inspection := Inspection{Facts: release.NewFacts(f.Facts), Findings: f.findings(f.Path)}
	if f.trace != nil && f.trace.blocks != nil && f.trace.err == nil {
		inspection.trace = f.trace
	}
	if f.Sketch == nil {
		return inspection, nil
	}
	var err error
	inspection.Sketch, err = json.Marshal(f.Sketch)
	return inspection, err
}

// readers spares each small file a buffer that is larger than itself.
var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// input remembers a failure of the disk or network, which a format's reader
// would take for a fault in the data.
type input struct {
	stream  io.Reader
	open    func() (io.ReaderAt, error)
	secrets *secretSearch
	failed  sync.Once
	err     error
}

func (in *input) Read(p []byte) (int, error) { return in.note(in.stream.Read(p)) }

func (in *input) ReadAt(p []byte, offset int64) (int, error) {
	at, err := in.open()
	if err != nil {
		return in.note(0, err)
	}
	return in.note(at.ReadAt(p, offset))
}

func (in *input) note(n int, err error) (int, error) {
	if err != nil && !errors.Is(err, io.EOF) {
		in.failed.Do(func() { in.err = err })
	}
	return n, err
}
