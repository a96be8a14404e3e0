package check

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"iter"
	"slices"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/release"
)

// Read hashes and inspects one artifact of a source in a single pass, which
// also goes to progress.
func Read(ctx context.Context, source release.Source, a release.Artifact, progress io.Writer) (Inspection, error) {
	file, err := source.Open(ctx, a)
	if err != nil {
		return Inspection{}, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()

	hasher := digest.NewHasher()
	inspector := Start(ctx, source, a)
	_, err = fanout.Copy(file, io.MultiWriter(hasher, progress), inspector)
	inspection, err := inspector.Finish(err)
	if ctx.Err() != nil {
		return Inspection{}, ctx.Err()
	}
	inspection.Ref = hasher.Ref()
	return inspection, err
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
func Start(ctx context.Context, source release.Source, a release.Artifact) *Inspector {
	in := new(Inspector)
	in.resume, _ = iter.Pull(func(yield func(struct{}) bool) { // Finish runs it to its end
		in.yield = yield
		var file release.File
		in.inspection, in.err = Inspect(SubjectOf(source.Collection(), a), written{in}, func() (_ io.ReaderAt, err error) {
			if _, err = io.Copy(io.Discard, written{in}); err == nil {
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

// written reads what an Inspector is given.
type written struct{ *Inspector }

func (w written) Read(p []byte) (int, error) {
	for len(w.pending) == 0 {
		if w.end != nil {
			return 0, w.end
		}
		w.yield(struct{}{})
	}
	n := copy(p, w.pending)
	w.pending = w.pending[n:]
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
func Screen(subject Subject, head []byte) []release.Finding {
	if !isTable(subject.Format) {
		return nil
	}
	inspection, _ := Inspect(subject, bytes.NewReader(head), func() (io.ReaderAt, error) { return bytes.NewReader(head), nil })
	if int64(len(head)) < subject.Size { // which is cause enough for a table to break off
		return Certain(inspection.Forbidding())
	}
	return inspection.Forbidding()
}

// Forbidding lists the findings that forbid storing the file.
func (i Inspection) Forbidding() []release.Finding {
	return slices.DeleteFunc(slices.Clone(i.Findings), func(f release.Finding) bool { return !Absolute(f) })
}
