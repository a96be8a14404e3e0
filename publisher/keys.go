package publisher

import (
	"context"
	"errors"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// EnsureKey makes the first signing key, unless there is one.
func (p *Publisher) EnsureKey(ctx context.Context) error {
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		if _, err := tx.Secret(ctx); !errors.Is(err, fault.NotFound) {
			return err
		}
		secret, err := signing.NewSecret()
		if err != nil {
			return err
		}
		return tx.SetKeys(ctx, []release.Key{{Public: secret.Public(), Since: now()}}, secret)
	})
}

// UseKey makes next the signing key. The key before it endorses it, so that
// pinned keys follow, unless that key has signed nothing and is simply dropped.
// A key that a restore had to do without only endorses the one that took its place.
func (p *Publisher) UseKey(ctx context.Context, next signing.Secret) error {
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		current, err := tx.Secret(ctx)
		if err != nil || current.Public() == next.Public() {
			return err
		}
		collections, err := tx.Indexed(ctx)
		if err != nil {
			return err
		}
		key := release.Key{Public: next.Public(), Since: now()}
		var keys []release.Key
		if len(collections) > 0 {
			key.Endorsement = current.Endorse(key.Public)
			if keys, err = tx.Keys(ctx); err != nil {
				return err
			}
		}
		secret := next
		switch i := slices.IndexFunc(keys, func(k release.Key) bool { return k.Public == key.Public }); {
		case i < 0:
			keys = append(keys, key)
		case keys[i+1].Endorsement == "":
			secret, keys[i+1].Endorsement = current, next.Endorse(keys[i+1].Public)
		default:
			return fault.Conflict.Errorf("the key %s was retired, and cannot sign again; `acervo key rotate` makes a new one", key.Public)
		}
		if err := tx.SetKeys(ctx, keys, secret); err != nil {
			return err
		}
		if err := tx.Audit(ctx, "new key", key.Public, ""); err != nil {
			return err
		}
		return p.reindex(ctx, tx, collections...)
	})
}
