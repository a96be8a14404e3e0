package publisher

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// Receive stores one of a draft's files, whose bytes body gives from offset on.
// It hashes and inspects them as they arrive.
func (p *Publisher) Receive(ctx context.Context, draftID, path string, offset int64, body io.Reader) error {
	d, c, err := p.draftWithDefinition(ctx, draftID)
	if err != nil {
		return err
	}
	file, ok := d.file(path)
	if !ok || offset < 0 || offset > file.Size {
		return fault.Invalid.Errorf("the draft has no file %.200q with an offset %d", path, offset)
	}
	a := release.Artifact{Path: path, Ref: file.Ref}
	stored, err := p.Catalog.Stored(ctx, []digest.Digest{a.Digest})
	if err != nil || stored[a.Ref] { // either way, the bytes are of no use
		return errors.Join(err, drain(body, a.Size))
	}
	if offset > 0 {
		if may, err := p.Catalog.MayResume(ctx, a.Digest); !may {
			return cmp.Or(err, fault.Busy.Errorf("%s: the upload cannot go on from there; send it from the start", path))
		}
	}
	// A release's own files, such as its manifest, are sent only to mend it. They have no format to inspect.
	if d.Restores != nil && slices.Contains(release.OwnFiles, path) {
		sums, err := p.Store.Put(ctx, a.Ref, offset, body)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return p.addBlob(ctx, draftID, a.Digest, sums)
	}
	if a.Cell, err = release.CellOf(c, path); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go p.keepAlive(ctx, draftID)
	if err := p.receive(ctx, draftID, arriving{p.Source(c, nil), p.Store}, a, offset, body, d.Restores != nil); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// draftWithDefinition finds a draft, and the definition that its files are checked under.
func (p *Publisher) draftWithDefinition(ctx context.Context, draftID string) (*storedDraft, *collection.Collection, error) {
	d, err := p.findDraft(ctx, p.Catalog, draftID)
	if err != nil {
		return nil, nil, err
	}
	if d.Restores != nil {
		return d, d.Restores, nil
	}
	c, err := p.Catalog.Collection(ctx, d.Collection)
	return d, c, err
}

// refuseToStore returns an error if any of the findings forbids storing a file.
func (p *Publisher) refuseToStore(forbidding []release.Finding, restoring bool) error {
	if restoring { // a doubt must not keep a published release from coming back whole
		forbidding = p.Formats.WithoutDoubts(forbidding)
	}
	return draft.Refuse(forbidding)
}

func (p *Publisher) receive(ctx context.Context, draftID string, source check.Source, a release.Artifact, offset int64, body io.Reader, restoring bool) error {
	subject := p.Formats.Subject(source.Collection(), a)
	// A whole file is inspected on its way in. One that resumes is read back once it is stored.
	finishInspection := func(putErr error) (check.Inspection, error) {
		if putErr != nil {
			return check.Inspection{}, putErr
		}
		return check.Read(ctx, source, a, io.Discard)
	}
	if offset == 0 {
		buffered := bufio.NewReaderSize(body, check.ScreenSize)
		head, err := buffered.Peek(check.ScreenSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := p.refuseToStore(p.Formats.Screen(subject, head), restoring); err != nil {
			return err
		}
		inspector := check.Start(ctx, source, a)
		body = io.TeeReader(buffered, inspector)
		finishInspection = inspector.Finish
	}

	sums, putErr := p.Store.Put(ctx, a.Ref, offset, body)
	inspection, err := finishInspection(putErr) // also after a failure, to stop the inspector
	if err != nil {
		return err
	}
	if err := p.refuseToStore(inspection.Forbidding(), restoring); err != nil {
		return errors.Join(err, p.removeRefused(ctx, a.Digest))
	}
	if err := p.removeWithdrawn(ctx, a); err != nil {
		return err
	}
	if err := p.addBlob(ctx, draftID, a.Digest, sums); err != nil {
		return err
	}
	inspection.Ref = a.Ref
	return p.cacheInspection(ctx, subject, inspection)
}

// removeRefused spares bytes that were stored before: another collection, whose rules differ, may hold them.
func (p *Publisher) removeRefused(ctx context.Context, d digest.Digest) error {
	recorded, err := p.Catalog.Recorded(ctx, []digest.Digest{d})
	if err != nil || len(recorded) > 0 {
		return err
	}
	return p.Store.Remove(ctx, d)
}

// removeWithdrawn takes back any of the artifacts that was withdrawn while it was on its way, and refuses it.
func (p *Publisher) removeWithdrawn(ctx context.Context, artifacts ...release.Artifact) error {
	withdrawals, err := p.Catalog.WithdrawalsOf(ctx, digestsOf(artifacts))
	if err != nil {
		return err
	}
	var refusals []error
	for _, a := range artifacts {
		if w, ok := withdrawals.Find(a.Digest); ok {
			refusals = append(refusals, draft.Withdrawn(a.Path, w), p.Store.Remove(ctx, w.Digest))
		}
	}
	return errors.Join(refusals...)
}

// arriving reads a blob that Put has just verified, and that has no row yet.
type arriving struct {
	check.Source
	store blob.Store
}

func (s arriving) Open(ctx context.Context, a release.Artifact) (release.File, error) {
	return s.store.Open(ctx, a.Digest)
}

// addBlob records a blob that has just been stored, and the version in which it is sound.
func (p *Publisher) addBlob(ctx context.Context, draftID string, d digest.Digest, sums blob.Checksums) error {
	if err := p.noteSound(ctx, d); err != nil {
		return err
	}
	return p.Catalog.AddBlob(ctx, draftID, d, sums)
}

func (p *Publisher) noteSound(ctx context.Context, d digest.Digest) error {
	version, err := p.version(ctx, d)
	if err == nil {
		p.sightings.note(d, version, true)
	}
	return err
}

// keepAlive keeps a draft from gc during a long upload.
func (p *Publisher) keepAlive(ctx context.Context, draftID string) {
	jobs.Repeat(ctx, time.Minute, func() {
		_ = p.Catalog.TouchDraft(ctx, draftID) // AddBlob reports a draft that is gone
	})
}

// drain lets a client finish sending, so that it sees the reply.
func drain(body io.Reader, limit int64) error {
	_, err := io.Copy(io.Discard, io.LimitReader(body, limit))
	return err
}
