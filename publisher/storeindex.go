package publisher

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// storedIndex returns nil if the store's index is absent or damaged.
func (p *Publisher) storedIndex(ctx context.Context, collection string) (*signing.Index, error) {
	note, err := p.Store.ReadNote(ctx, indexNote(collection))
	if err != nil && !errors.Is(err, fault.NotFound) {
		return nil, err
	}
	var files signing.IndexFiles
	_ = json.Unmarshal(note, &files)
	x, _ := signing.VerifyIndex(collection, "", files.Body, files.Signature)
	return x, nil
}

// takeInStore takes in the store's index, if it is ahead of the catalog.
func (p *Publisher) takeInStore(ctx context.Context, collection string) error {
	x, err := p.storedIndex(ctx, collection)
	if x == nil {
		return err
	}
	news, err := isNews(ctx, p.Catalog, x)
	if err != nil || !news {
		return err
	}
	in := &intake{Publisher: p, theirs: x, from: "the store", keys: laterKeys}
	in.read = func(entry release.Entry) (*origin.Signed, error) { return p.storedRelease(ctx, x.Index, entry) }
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		if _, err := in.run(ctx, tx); err != nil || len(in.missed) == 0 {
			return err
		}
		if err := errors.Join(in.missed...); errors.Is(err, fault.Unavailable) {
			return err
		}
		// The store has lost these releases for good, so its index is not read again.
		// They can still be taken in from a mirror that has them.
		p.Log.Error("the store's index lists releases that it cannot give", "collection", collection, "error", errors.Join(in.missed...))
		return tx.RecordTaken(ctx, x, true)
	})
}

// storedRelease finds a release's own files among the blobs. Its SHA256SUMS names
// two of them, and its signature, which names no digest, is looked for among the rest.
func (p *Publisher) storedRelease(ctx context.Context, x *release.Index, entry release.Entry) (*origin.Signed, error) {
	read := func(d digest.Digest) ([]byte, error) { return origin.ReadAll(p.Store.Open(ctx, d)) }
	data, err := read(entry.Sums)
	if err != nil {
		return nil, err
	}
	sums, err := release.ParseSums(data)
	if err != nil {
		return nil, err
	}
	return verify(x, entry.Name, func(path string) ([]byte, error) {
		switch path {
		case release.SumsFile:
			return data, nil
		case release.SignatureFile:
			return p.findSignature(ctx, x.PublicKeys(), signing.ReleaseClaim(x.Collection, entry.Name), data)
		}
		return read(sums[path])
	})
}

// maxSignature is above the size of any release's signature.
const maxSignature = 1 << 10

func (p *Publisher) findSignature(ctx context.Context, keys []string, claim signing.Claim, signed []byte) ([]byte, error) {
	sizes, _, err := p.listStore(ctx)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(sizes, func(_ digest.Digest, size int64) bool { return size > maxSignature })
	candidates, err := p.Catalog.Unreleased(ctx, slices.Collect(maps.Keys(sizes)))
	if err != nil {
		return nil, err
	}
	for _, d := range candidates {
		data, err := origin.ReadAll(p.Store.Open(ctx, d))
		if err != nil && !errors.Is(err, fault.NotFound) {
			return nil, err
		}
		if signing.Verify(keys, claim, signed, data) == nil {
			return data, nil
		}
	}
	return nil, fault.NotFound.Errorf("it is not in the store")
}

// laterKeys believes the store's index, since only the catalog's own daemons write there.
func laterKeys(ctx context.Context, c *catalog.Catalog, x *release.Index) ([]release.Key, error) {
	ours, err := c.Keys(ctx)
	if slices.ContainsFunc(ours, func(k release.Key) bool { return k.Public == x.Key() }) {
		return ours, nil
	}
	return x.Keys, err
}

// refuseIfBehind keeps a dump that was restored under a running daemon from being
// signed. A store that is down keeps nothing from being signed.
func (p *Publisher) refuseIfBehind(ctx context.Context, tx *catalog.Catalog, collection string) error {
	x, _ := p.storedIndex(ctx, collection)
	if x == nil {
		return nil
	}
	known, err := tx.Knows(ctx, x)
	if err != nil || known {
		return err
	}
	p.written.setIndex(collection, nil)
	return fault.Unavailable.Errorf("the catalog is behind its store, and is catching up; try again in a few seconds")
}

// reconcileIndex gives both the catalog and the store whichever of their two indexes is later.
func (p *Publisher) reconcileIndex(ctx context.Context, collection string) error {
	if err := p.takeInStore(ctx, collection); err != nil {
		return err
	}
	// Changes take turns, so an earlier index never replaces a later one.
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		x, err := tx.Index(ctx, collection)
		if err != nil {
			return err
		}
		if p.written.hasIndex(x) {
			return nil
		}
		note, err := json.Marshal(x.IndexFiles)
		if err != nil {
			return err
		}
		if err := p.Store.WriteNote(ctx, indexNote(collection), note); err != nil {
			return err
		}
		p.written.setIndex(collection, x.Signature)
		return nil
	})
}
