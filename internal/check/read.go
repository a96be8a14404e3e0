package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/ingeotec/acervo/internal/base/batch"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/release"
)

// Read hashes and inspects one artifact of a source in a single pass, which
// also goes to progress.
func Read(ctx context.Context, source Source, a release.Artifact, progress io.Writer) (Inspection, error) {
	file, err := source.Open(ctx, a)
	if err != nil {
		return Inspection{}, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()

	var inspection Inspection
	if a.Size <= batch.Small {
		inspection, err = readSmall(source, a, file, progress)
	} else {
		inspection, err = readLarge(ctx, source, a, file, progress)
	}
	if ctx.Err() != nil {
		return Inspection{}, ctx.Err()
	}
	return inspection, err
}

// readLarge hashes and inspects side by side.
func readLarge(ctx context.Context, source Source, a release.Artifact, file io.Reader, progress io.Writer) (Inspection, error) {
	hasher := digest.NewHasher()
	inspector := Start(ctx, source, a)
	_, err := fanout.Copy(file, io.MultiWriter(hasher, progress), inspector)
	inspection, err := inspector.Finish(err)
	inspection.Ref = hasher.Ref()
	return inspection, err
}

var smallFiles batch.Buffers

// readSmall is for a file on which goroutines would cost more than they save.
func readSmall(source Source, a release.Artifact, file io.Reader, progress io.Writer) (Inspection, error) {
	buffer, giveBack := smallFiles.Borrow(a.Size + 1) // the last byte shows a file that has grown
	defer giveBack()
	data, err := fanout.Fill(file, buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		return Inspection{}, err
	}
	if _, err := progress.Write(data); err != nil {
		return Inspection{}, err
	}
	inspection, err := InspectBytes(source, a, data)
	inspection.Ref = digest.RefOf(data)
	return inspection, err
}

// InspectBytes inspects an artifact that is in memory. It does not hash it.
func InspectBytes(source Source, a release.Artifact, data []byte) (Inspection, error) {
	open := func() (io.ReaderAt, error) { return bytes.NewReader(data), nil }
	return source.Formats().inspect(fileOf(source, a), bytes.NewReader(data), open)
}

func fileOf(source Source, a release.Artifact) *File {
	f := &File{Subject: source.Formats().Subject(source.Collection(), a)}
	if folder, ok := source.(*Folder); ok {
		f.trace = &Trace{spool: &folder.spool}
	}
	return f
}

// An Inspector is a writer that inspects a file as it goes by. The format's
// reader runs as a coroutine of the writer: through a pipe, waking another
// thread for each block would cost as much as inspecting it.
type Inspector struct {
	pending []byte
	end     error // what follows pending; nil while more may come
	yield   func(struct{}) bool
	resume  func() (struct{}, bool)

	inspection Inspection
	err        error
}

// Start begins an inspection, which the caller must Finish. A format that
// needs random access waits for Finish, and only then opens the artifact.
func Start(ctx context.Context, source Source, a release.Artifact) *Inspector {
	in := new(Inspector)
	in.resume, _ = iter.Pull(func(yield func(struct{}) bool) { // Finish runs it to its end
		in.yield = yield
		var file release.File
		in.inspection, in.err = source.Formats().inspect(fileOf(source, a), inspectorInput{in}, func() (_ io.ReaderAt, err error) {
			if _, err = io.Copy(io.Discard, inspectorInput{in}); err == nil {
				file, err = source.Open(ctx, a)
			}
			return file, err
		})
		if file != nil {
			_ = file.Close()
		}
	})
	return in
}

// An inspectorInput reads what an Inspector is given, and yields to the writer when it needs more.
type inspectorInput struct{ *Inspector }

func (r inspectorInput) Read(p []byte) (int, error) {
	for len(r.pending) == 0 {
		if r.end != nil {
			return 0, r.end
		}
		r.yield(struct{}{})
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}

// Write never fails: bytes that the format does not need are dropped.
func (in *Inspector) Write(p []byte) (int, error) {
	in.pending = p
	in.resume()
	in.pending = nil
	return len(p), nil
}

// Finish ends the file and completes the inspection. If the copy failed, pass
// its error, and Finish returns it.
func (in *Inspector) Finish(copyErr error) (Inspection, error) {
	in.end = cmp.Or(copyErr, io.EOF)
	in.resume()
	if copyErr != nil {
		return Inspection{}, copyErr
	}
	return in.inspection, in.err
}

// ScreenSize is how much of a file Screen needs.
const ScreenSize = 64 << 10

// Screen returns the findings on a file's first bytes that forbid storing any of it.
func (formats Formats) Screen(subject Subject, head []byte) []release.Finding {
	if formats.Get(subject.Format).Guard == nil {
		return nil
	}
	open := func() (io.ReaderAt, error) { return bytes.NewReader(head), nil }
	partial := int64(len(head)) < subject.Size
	inspection, _ := formats.inspect(&File{Subject: subject, Partial: partial}, bytes.NewReader(head), open) // reading memory cannot fail
	if partial {
		// That the rest of the file went unread is no fault of the file.
		return formats.WithoutUnread(inspection.Forbidding())
	}
	return inspection.Forbidding()
}

// Forbidding lists the findings that forbid storing the file.
func (i Inspection) Forbidding() []release.Finding {
	return slices.DeleteFunc(slices.Clone(i.Findings), func(f release.Finding) bool { return !Absolute(f) })
}
