package publisher

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// The store keeps these notes, so that a catalog can tell when it is another's or an old dump.
const (
	ownerNote   = "catalog"        // the catalog's identity
	revokedNote = "revoked-tokens" // their hashes, as a JSON list
	indexNotes  = "indexes"        // for each collection, its newest index and signature, as JSON
)

const storeBehind = "the store is not up to date with the catalog"

func indexNote(collection string) string { return indexNotes + "/" + collection }

// Start refuses a store that is another catalog's, and brings the catalog up to
// what its own store knows. Call it before anything else.
func (p *Publisher) Start(ctx context.Context) error {
	if err := p.claimStore(ctx); err != nil {
		return err
	}
	if err := p.ensureKey(ctx); err != nil {
		return err
	}
	collections, err := p.Store.ListNotes(ctx, indexNotes)
	if err != nil {
		return err
	}
	for _, name := range collections {
		if err := p.takeInStore(ctx, name); err != nil {
			return fmt.Errorf("%s/%s: %w", p.Store, indexNote(name), err)
		}
	}
	if _, err := p.takeInRevocations(ctx); err != nil {
		return err
	}
	p.FinishWithdrawals(ctx)
	if err := p.reconcile(ctx); err != nil {
		p.Log.Warn(storeBehind, "error", err)
	}
	return p.findSecret(ctx)
}

func (p *Publisher) claimStore(ctx context.Context) error {
	id, err := p.Catalog.ID(ctx)
	if err != nil {
		return err
	}
	owner, err := p.Store.ReadNote(ctx, ownerNote)
	if errors.Is(err, fault.NotFound) {
		owner, err = p.adoptStore(ctx, id)
	}
	if err != nil {
		return err
	}
	if string(bytes.TrimSpace(owner)) == id {
		return nil
	}
	return fault.Invalid.Errorf("the store %s belongs to another catalog than this database holds, so nothing in it was touched. "+
		"Start the daemon with that catalog: correct `database`, or put its postgres/ folder or a dump of it in this one's place. "+
		"If it is lost, move the store away, start the daemon, and run `acervo restore --from` a mirror", p.Store)
}

// adoptStore marks a store that is empty or holds this catalog's blobs, and returns its owner.
func (p *Publisher) adoptStore(ctx context.Context, id string) (owner []byte, _ error) {
	sizes, _, err := p.listStore(ctx)
	if err != nil {
		return nil, err
	}
	ours, err := p.Catalog.Recognizes(ctx, slices.Collect(maps.Keys(sizes)))
	if err != nil || !ours {
		return nil, err
	}
	if err := p.Store.CreateNote(ctx, ownerNote, []byte(id+"\n")); err != nil {
		p.Log.Warn("the store cannot be written to", "error", err)
		return []byte(id), nil
	}
	return p.Store.ReadNote(ctx, ownerNote)
}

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
	p.written.Store(indexNote(collection), "")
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
		if kept, _ := p.written.Load(indexNote(collection)); kept == string(x.Signature) {
			return nil
		}
		note, err := json.Marshal(x.IndexFiles)
		if err != nil {
			return err
		}
		if err := p.Store.WriteNote(ctx, indexNote(collection), note); err != nil {
			return err
		}
		p.written.Store(indexNote(collection), string(x.Signature))
		return nil
	})
}

// takeInRevocations revokes the tokens that the store lists, and returns that list.
func (p *Publisher) takeInRevocations(ctx context.Context) (listed []digest.Digest, _ error) {
	note, err := p.Store.ReadNote(ctx, revokedNote)
	if err != nil && !errors.Is(err, fault.NotFound) {
		return nil, err
	}
	_ = json.Unmarshal(note, &listed) // one that is damaged is written anew
	names, err := p.Catalog.RevokeHashes(ctx, listed)
	if err != nil || len(names) == 0 {
		return listed, err
	}
	return listed, p.Catalog.Audit(ctx, "revoke token", strings.Join(names, ", "), "as the store had it")
}

// reconcileRevocations gives the catalog and the store each the revocations that only the other has.
func (p *Publisher) reconcileRevocations(ctx context.Context) error {
	revoked, err := p.Catalog.RevokedHashes(ctx)
	if err != nil {
		return err
	}
	if kept, _ := p.written.Load(revokedNote); kept == fmt.Sprint(revoked) {
		return nil
	}
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		listed, err := p.takeInRevocations(ctx)
		if err != nil {
			return err
		}
		revoked, err := tx.RevokedHashes(ctx)
		if err != nil {
			return err
		}
		unlisted := slices.DeleteFunc(slices.Clone(revoked), func(d digest.Digest) bool { return slices.Contains(listed, d) })
		if len(unlisted) > 0 {
			note, err := json.Marshal(slices.Concat(listed, unlisted))
			if err != nil {
				return err
			}
			if err := p.Store.WriteNote(ctx, revokedNote, note); err != nil {
				return err
			}
		}
		p.written.Store(revokedNote, fmt.Sprint(revoked))
		return nil
	})
}

// AfterRevocation makes a revocation outlast any restore. The store lists it, and each
// index is signed anew, so that the mirrors show a backup from before it to be old.
func (p *Publisher) AfterRevocation(ctx context.Context, tx *catalog.Catalog) error {
	tx.AfterCommit(func() { _ = p.reconcileRevocations(context.WithoutCancel(ctx)) }) // a chore tries again, and reports
	collections, err := tx.Indexed(ctx)
	if err != nil {
		return err
	}
	if err := p.reindex(ctx, tx, collections...); !errors.Is(err, catalog.ErrNoSecret) {
		return err
	}
	return nil
}

// reconcile makes the store's notes and the catalog agree. It sends the store no request
// unless the catalog differs from what this daemon last wrote there.
func (p *Publisher) reconcile(ctx context.Context) error {
	collections, err := p.Catalog.Indexed(ctx)
	if err != nil {
		return err
	}
	for name := range p.written.Range {
		if collection, ok := strings.CutPrefix(name.(string), indexNote("")); ok && !slices.Contains(collections, collection) {
			collections = append(collections, collection)
		}
	}
	failures := []error{p.reconcileRevocations(ctx)}
	for _, collection := range collections {
		x, err := indexOrEmpty(ctx, p.Catalog, collection)
		if err != nil {
			return err
		}
		if kept, _ := p.written.Load(indexNote(collection)); x.Signature == nil || kept != string(x.Signature) {
			failures = append(failures, p.reconcileIndex(ctx, collection))
		}
	}
	return errors.Join(failures...)
}

// Chores lists the publisher's periodic work. It makes the store and the catalog agree again
// after a write that failed, a daemon that was killed, or a dump that was restored under this one.
func (p *Publisher) Chores() []jobs.Chore {
	reconcile := func(ctx context.Context) error {
		return errors.Join(p.reconcile(ctx), p.findSecret(ctx))
	}
	return []jobs.Chore{{Every: 2 * time.Second, Do: reconcile, Warning: storeBehind}}
}
