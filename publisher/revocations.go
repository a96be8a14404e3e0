package publisher

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
)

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
	if p.written.hasRevoked(revoked) {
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
		p.written.setRevoked(revoked)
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
