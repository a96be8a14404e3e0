package publisher

import (
	"context"
	"errors"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// ensureKey makes the first signing key, unless there is one.
func (p *Publisher) ensureKey(ctx context.Context) error {
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		if keys, err := tx.Keys(ctx); err != nil || len(keys) > 0 {
			return err
		}
		secret, err := signing.NewSecret()
		if err != nil {
			return err
		}
		return tx.SetKeys(ctx, []release.Key{{Public: secret.Public(), Since: now()}}, secret)
	})
}

// SaveKey copies the signing key from the catalog to the data folder, for backups.
// The public half is always written, since the owner's commands trust it.
func (p *Publisher) SaveKey(ctx context.Context) error {
	secret, err := p.Catalog.Secret(ctx)
	if errors.Is(err, catalog.ErrNoSecret) {
		p.Log.Warn("nothing can be signed", "error", err)
		keys, err := p.Catalog.Keys(ctx)
		if err != nil {
			return err
		}
		return durable.WriteFile(p.Data.Path(signing.PublicKeyFile), signing.PublicFile(keys[len(keys)-1].Public), 0o644)
	}
	if err != nil {
		return err
	}
	return secret.Save(string(p.Data))
}

// findSecret looks in the data folder for the current key, if the catalog has only its public half.
func (p *Publisher) findSecret(ctx context.Context) error {
	if _, err := p.Catalog.Secret(ctx); !errors.Is(err, catalog.ErrNoSecret) {
		return err
	}
	keys, err := p.Catalog.Keys(ctx)
	if err != nil {
		return err
	}
	for _, secret := range signing.Saved(string(p.Data)) {
		if secret.Public() == keys[len(keys)-1].Public {
			return p.UseKey(ctx, secret)
		}
	}
	return nil
}

// UseKey makes next the signing key. The key before it endorses it, so that
// pinned keys follow, unless that key has signed nothing and is simply dropped, or is lost.
// A key that was lost only endorses the one that took its place.
func (p *Publisher) UseKey(ctx context.Context, next signing.Secret) error {
	err := p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		var current *signing.Secret
		if secret, err := tx.Secret(ctx); err == nil {
			current = &secret
		} else if !errors.Is(err, catalog.ErrNoSecret) {
			return err
		}
		if current != nil && current.Public() == next.Public() {
			return nil
		}
		collections, err := tx.Indexed(ctx)
		if err != nil {
			return err
		}
		var keys []release.Key
		if len(collections) > 0 {
			if keys, err = tx.Keys(ctx); err != nil {
				return err
			}
		}
		if keys, err = withKey(keys, current, next); err != nil {
			return err
		}
		secrets := []signing.Secret{next}
		if current != nil {
			secrets = append(secrets, *current)
		}
		if err := tx.SetKeys(ctx, keys, secrets...); err != nil {
			return err
		}
		if err := tx.SetKeyChosen(ctx); err != nil {
			return err
		}
		if err := tx.Audit(ctx, "new key", next.Public(), ""); err != nil {
			return err
		}
		return p.reindex(ctx, tx, collections...)
	})
	if err != nil {
		return err
	}
	return p.SaveKey(ctx)
}

// withKey returns the chain of keys once next has been given. current is nil if it is lost.
func withKey(keys []release.Key, current *signing.Secret, next signing.Secret) ([]release.Key, error) {
	switch i := slices.IndexFunc(keys, func(k release.Key) bool { return k.Public == next.Public() }); {
	case i < 0:
		key := release.Key{Public: next.Public(), Since: now()}
		if len(keys) > 0 && current != nil {
			key.Endorsement = current.Endorse(key.Public)
		}
		return append(keys, key), nil
	case i == len(keys)-1:
		return keys, nil
	case keys[i+1].Endorsement == "":
		keys[i+1].Endorsement = next.Endorse(keys[i+1].Public)
		return keys, nil
	}
	return nil, fault.Conflict.Errorf("the key %s was retired, and cannot sign again; `acervo key rotate` makes a new one", next.Public())
}
