package publisher

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/release/signing"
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

// reconcile makes the store's notes and the catalog agree. It sends the store no request
// unless the catalog differs from what this daemon last wrote there.
func (p *Publisher) reconcile(ctx context.Context) error {
	collections, err := p.Catalog.Indexed(ctx)
	if err != nil {
		return err
	}
	for _, collection := range p.written.collections() {
		if !slices.Contains(collections, collection) {
			collections = append(collections, collection)
		}
	}
	failures := []error{p.reconcileRevocations(ctx)}
	for _, collection := range collections {
		x, err := indexOrEmpty(ctx, p.Catalog, collection)
		if err != nil {
			return err
		}
		if !p.written.hasIndex(x) {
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

// writtenNotes is what this daemon last wrote in the store's notes, which spares it needless requests.
type writtenNotes struct {
	mu         sync.Mutex
	signatures map[string][]byte // of each collection's index; nil if the store's has proved to be another
	revoked    *[]digest.Digest  // nil until the store's list has been read
}

func (w *writtenNotes) setIndex(collection string, signature []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.signatures == nil {
		w.signatures = map[string][]byte{}
	}
	w.signatures[collection] = signature
}

func (w *writtenNotes) hasIndex(x *signing.Index) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return x.Signature != nil && bytes.Equal(w.signatures[x.Collection], x.Signature)
}

// collections names those that have an index in the store, even if the catalog has since lost them.
func (w *writtenNotes) collections() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.signatures))
}

func (w *writtenNotes) setRevoked(hashes []digest.Digest) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.revoked = &hashes
}

func (w *writtenNotes) hasRevoked(hashes []digest.Digest) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.revoked != nil && slices.Equal(*w.revoked, hashes)
}
