package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// Keys lists the public keys, oldest first.
func (c *Catalog) Keys(ctx context.Context) ([]release.Key, error) {
	return list(ctx, c, pgx.RowToStructByPos[release.Key], `SELECT public, since, endorsement FROM keys ORDER BY id`)
}

// Secret returns the key that signs, or a fault.NotFound if there is none yet.
func (c *Catalog) Secret(ctx context.Context) (signing.Secret, error) {
	var text string
	if err := c.db.QueryRow(ctx, `SELECT secret FROM keys WHERE secret IS NOT NULL`).Scan(&text); err != nil {
		return signing.Secret{}, orAbsent(err, fault.NotFound.Errorf("there is no signing key"))
	}
	return signing.ParseSecret(text)
}

// SetKeys replaces the keys. The secret is that of the last one. Call it inside Change.
func (c *Catalog) SetKeys(ctx context.Context, keys []release.Key, secret signing.Secret) error {
	text, err := secret.Export()
	if err != nil {
		return err
	}
	if err := c.exec(ctx, `DELETE FROM keys`); err != nil {
		return err
	}
	for _, key := range keys {
		if err := c.exec(ctx, `INSERT INTO keys (public, since, endorsement) VALUES ($1, $2, $3)`, key.Public, key.Since, key.Endorsement); err != nil {
			return err
		}
	}
	return c.exec(ctx, `UPDATE keys SET secret = $2 WHERE public = $1`, secret.Public(), text)
}
