package check

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

var ruleNotInspected = warningRule("file/not-inspected",
	"The file may be valid, but acervo cannot read all of it, so it is known neither to be sound nor to be corrupt.",
	"load it with its own library to be sure of it")

// A Subject is what a file claims to be. An inspection depends on the file's
// bytes, on this, and on nothing else.
type Subject struct {
	Path string
	collection.Cell
	Size     int64
	Format   collection.Format
	Tweets   collection.Tweets
	Language []string
}

// SubjectOf returns what a collection promises of an artifact.
func SubjectOf(c *collection.Collection, a release.Artifact) Subject {
	return Subject{a.Path, a.Cell, a.Size, c.FormatOf(a.Cell), c.Tweets, c.Language}
}

// Key identifies an inspection in a cache, together with the file's digest.
func (s Subject) Key() string {
	return fmt.Sprintf("%d-%s", Version, digest.Of(fmt.Appendf(nil, "%#v", s)).String()[:32])
}

// An Inspection is all that one pass over a file found.
type Inspection struct {
	digest.Ref                   // set by the caller, which hashes in the same pass
	Facts      release.Facts     `json:"facts"`
	Findings   []release.Finding `json:"findings,omitempty"`
	Sketch     json.RawMessage   `json:"sketch,omitempty"`
}

// A file is an artifact under inspection.
type file struct {
	Subject
	r *bufio.Reader
	report

	facts release.Facts
	// sketch is what the rules between files need of this one. It is kept as
	// JSON for every artifact of a release, so it stays near 100 kB or under.
	sketch any

	vetting vetting // of a table
	input   *input
}

// randomAccess serves formats that cannot be read from front to back. After
// it, f.r is not to be used.
func (f *file) randomAccess() io.ReaderAt { return f.input }

// Inspect reads as much of stream as the subject's format needs. A format
// that needs random access calls open instead, once. What is wrong with the
// bytes becomes findings; only a failure to get them is an error.
func Inspect(subject Subject, stream io.Reader, open func() (io.ReaderAt, error)) (Inspection, error) {
	in := &input{stream: stream, open: sync.OnceValues(open)}
	f := &file{Subject: subject, r: bufio.NewReaderSize(in, 64<<10), input: in}
	inspectContent(f, checkerFor(subject.Format).inspect)
	if in.err != nil {
		return Inspection{}, in.err
	}
	if isTable(subject.Format) {
		reportUnread(f)
	}
	inspection := Inspection{Facts: f.facts, Findings: f.findings(subject.Path)}
	var err error
	if f.sketch != nil {
		inspection.Sketch, err = json.Marshal(f.sketch)
	}
	return inspection, err
}

// input remembers a failure of the disk or network, which a format's reader
// would take for a fault in the data.
type input struct {
	stream io.Reader
	open   func() (io.ReaderAt, error)
	failed sync.Once
	err    error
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
