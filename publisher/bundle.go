package publisher

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// lookupsAtOnce is how many blobs are looked at side by side, since a bucket is slow to answer.
const lookupsAtOnce = 16

// ReceiveBundle is Receive for many small files, which body gives as a tar
// archive. They share their flushes and one transaction, and none is stored
// until all have been hashed and inspected.
func (p *Publisher) ReceiveBundle(ctx context.Context, draftID string, body io.Reader) error {
	d, c, err := p.draftWithDefinition(ctx, draftID)
	if err != nil {
		return err
	}
	artifacts, contents, err := readBundle(body, d, c)
	if err != nil {
		return err
	}
	absent, err := unstored(ctx, p.Catalog, artifacts)
	if err != nil {
		return err
	}
	blobs, arrivals := make([]blob.Small, len(absent)), make([]catalog.Arrival, len(absent))
	for i, a := range absent {
		if blobs[i], arrivals[i], err = p.vet(ctx, c, a, contents[a.Path], d.Restores != nil); err != nil {
			return fmt.Errorf("%s: %w", a.Path, err)
		}
	}

	if err := p.Store.PutAll(ctx, blobs); err != nil {
		return err
	}
	if err := p.removeWithdrawn(ctx, absent...); err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(lookupsAtOnce)
	for _, a := range absent {
		group.Go(func() error { return p.noteSound(groupCtx, a.Digest) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return p.Catalog.AddArrivals(ctx, draftID, arrivals)
}

// readBundle returns the draft's files that an archive holds, and their bytes by path.
func readBundle(body io.Reader, d *storedDraft, c *collection.Collection) (artifacts []release.Artifact, contents map[string][]byte, _ error) {
	archive := tar.NewReader(body)
	contents = map[string][]byte{}
	room := int64(api.MaxBundleSize)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return artifacts, contents, nil
		}
		if err != nil {
			return nil, nil, unreadBundle(err)
		}
		declared, ok := d.file(header.Name)
		if !ok || declared.Size != header.Size {
			return nil, nil, fault.Invalid.Errorf("the draft has no file %.200q of %d bytes", header.Name, header.Size)
		}
		room -= header.Size
		if room < 0 || len(artifacts) == api.MaxBundleFiles {
			return nil, nil, fault.TooLarge.Errorf("a bundle may have %d files and %d MiB; send fewer at once", api.MaxBundleFiles, api.MaxBundleSize>>20)
		}
		cell, err := release.CellOf(c, declared.Path)
		if err != nil {
			return nil, nil, err
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(archive, data); err != nil {
			return nil, nil, unreadBundle(err)
		}
		artifacts = append(artifacts, release.Artifact{Path: declared.Path, Cell: cell, Ref: declared.Ref})
		contents[declared.Path] = data
	}
}

func unreadBundle(err error) error {
	if errors.Is(err, tar.ErrHeader) || errors.Is(err, tar.ErrFieldTooLong) || errors.Is(err, tar.ErrInsecurePath) {
		return fault.Invalid.Errorf("a bundle must be a tar archive: %w", err)
	}
	return fault.Unavailable.Errorf("the bundle did not arrive whole: %w", err)
}

// vet hashes and inspects a file, and returns an error if it may not be stored.
func (p *Publisher) vet(ctx context.Context, c *collection.Collection, a release.Artifact, data []byte, restoring bool) (blob.Small, catalog.Arrival, error) {
	small, err := blob.NewSmall(a.Ref, data)
	if err != nil {
		return small, catalog.Arrival{}, err
	}
	inspector := check.Start(ctx, inMemory{p.Source(c, nil), data}, a)
	_, err = inspector.Write(data)
	inspection, err := inspector.Finish(err)
	if err != nil {
		return small, catalog.Arrival{}, err
	}
	if err := p.refuseToStore(inspection.Forbidding(), restoring); err != nil {
		return small, catalog.Arrival{}, err
	}
	inspection.Ref = a.Ref
	arrival := catalog.Arrival{Digest: a.Digest, Sums: small.Checksums(), Key: p.Formats.Subject(c, a).Key()}
	arrival.Inspection, err = json.Marshal(inspection)
	return small, arrival, err
}

// inMemory is the source of one file that is not stored yet.
type inMemory struct {
	check.Source
	data []byte
}

func (s inMemory) Open(context.Context, release.Artifact) (release.File, error) {
	return memoryFile{bytes.NewReader(s.data)}, nil
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }
