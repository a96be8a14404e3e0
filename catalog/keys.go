package catalog

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// ErrNoSecret says that the catalog has only the public half of its key.
var ErrNoSecret = fault.Conflict.Errorf("the signing key was replaced after this catalog was backed up, and the retired one may not sign; " +
	"`acervo key import` the newer signing.key or, if it is lost, `acervo key rotate` and give researchers the new public key")

// Keys lists the public keys, oldest first.
func (c *Catalog) Keys(ctx context.Context) ([]release.Key, error) {
	return list(ctx, c, pgx.RowToStructByName[release.Key], `SELECT public, since, endorsement FROM keys ORDER BY id`)
}

// Secret returns the key that signs, or ErrNoSecret.
func (c *Catalog) Secret(ctx context.Context) (signing.Secret, error) {
	var text string
	if err := c.db.QueryRow(ctx, `SELECT secret FROM keys WHERE secret IS NOT NULL`).Scan(&text); err != nil {
		return signing.Secret{}, orAbsent(err, ErrNoSecret)
	}
	return signing.ParseSecret(text)
}

// SetKeys replaces the keys. Of the secrets it keeps only that of the last key, if
// it is among them. Call it inside Change.
func (c *Catalog) SetKeys(ctx context.Context, keys []release.Key, secrets ...signing.Secret) error {
	if err := c.exec(ctx, `DELETE FROM keys`); err != nil {
		return err
	}
	for _, key := range keys {
		if err := c.exec(ctx, `INSERT INTO keys (public, since, endorsement) VALUES ($1, $2, $3)`, key.Public, key.Since, key.Endorsement); err != nil {
			return err
		}
	}
	current := keys[len(keys)-1].Public
	i := slices.IndexFunc(secrets, func(s signing.Secret) bool { return s.Public() == current })
	if i < 0 {
		return nil
	}
	text, err := secrets[i].Export()
	if err != nil {
		return err
	}
	return c.exec(ctx, `UPDATE keys SET secret = $2 WHERE public = $1`, current, text)
}
