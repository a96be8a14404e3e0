package publisher

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/batch"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// lookupsAtOnce is how many blobs are looked at side by side, since a bucket is slow to answer.
const lookupsAtOnce = 16

var bundleBuffers batch.Buffers

// ReceiveBundle is Receive for many small files, which body gives as a tar
// archive. They share their flushes and one transaction, and none is stored
// until all have been hashed and inspected.
func (p *Publisher) ReceiveBundle(ctx context.Context, draftID string, body io.Reader) error {
	d, c, err := p.draftWithDefinition(ctx, draftID)
	if err != nil {
		return err
	}
	room, giveBack := bundleBuffers.Borrow(api.MaxBundleSize)
	defer giveBack()
	artifacts, contents, err := readBundle(body, room, d, c)
	if err != nil {
		return err
	}
	absent, err := unstored(ctx, p.Catalog, artifacts)
	if err != nil {
		return err
	}
	blobs, arrivals := make([]blob.Small, len(absent)), make([]catalog.Arrival, len(absent))
	for i, a := range absent {
		if blobs[i], arrivals[i], err = p.vet(c, a, contents[a.Path], d.Restores != nil); err != nil {
			return fmt.Errorf("%s: %w", a.Path, err)
		}
	}

	if err := p.Store.PutAll(ctx, blobs); err != nil {
		return err
	}
	if err := p.removeWithdrawn(ctx, absent...); err != nil {
		return err
	}
	err = batch.Each(ctx, len(absent), lookupsAtOnce, func(ctx context.Context, i int) error { return p.noteSound(ctx, absent[i].Digest) })
	if err != nil {
		return err
	}
	return p.Catalog.AddArrivals(ctx, draftID, arrivals)
}

// readBundle returns the draft's files that an archive holds, and their bytes by path, which it puts in room.
func readBundle(body io.Reader, room []byte, d *storedDraft, c *collection.Collection) (artifacts []release.Artifact, contents map[string][]byte, _ error) {
	archive := tar.NewReader(body)
	contents = map[string][]byte{}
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
		if header.Size > int64(len(room)) || len(artifacts) == api.MaxBundleFiles {
			return nil, nil, fault.TooLarge.Errorf("a bundle may have %d files and %d MiB; send fewer at once", api.MaxBundleFiles, api.MaxBundleSize>>20)
		}
		cell, err := release.CellOf(c, declared.Path)
		if err != nil {
			return nil, nil, err
		}
		data := room[:header.Size]
		room = room[header.Size:]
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
func (p *Publisher) vet(c *collection.Collection, a release.Artifact, data []byte, restoring bool) (blob.Small, catalog.Arrival, error) {
	small, err := blob.NewSmall(a.Ref, data)
	if err != nil {
		return small, catalog.Arrival{}, err
	}
	inspection, err := check.InspectBytes(p.Source(c, nil), a, data)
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
