package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// knownDigest is a condition on d: the catalog has heard of those bytes.
const knownDigest = `(
	EXISTS (SELECT FROM blobs WHERE digest = d) OR EXISTS (SELECT FROM withdrawals WHERE digest = d) OR
	EXISTS (SELECT FROM draft_blobs WHERE digest = d) OR EXISTS (SELECT FROM drafted WHERE digest = d))`

// Unknown returns those of the digests that the catalog has never heard of.
func (c *Catalog) Unknown(ctx context.Context, digests []digest.Digest) ([]digest.Digest, error) {
	return list(ctx, c, pgx.RowTo[digest.Digest], `SELECT d FROM unnest($1::bytea[]) d WHERE NOT `+knownDigest, digests)
}

// Unreleased returns those of the digests that are in no release.
func (c *Catalog) Unreleased(ctx context.Context, digests []digest.Digest) ([]digest.Digest, error) {
	return list(ctx, c, pgx.RowTo[digest.Digest], `SELECT d FROM unnest($1::bytea[]) d WHERE NOT EXISTS (SELECT FROM files WHERE digest = d)`, digests)
}

// Unneeded returns those of the digests that are withdrawn, or that a draft
// brought and no release or draft needs.
func (c *Catalog) Unneeded(ctx context.Context, digests []digest.Digest) ([]digest.Digest, error) {
	return list(ctx, c, pgx.RowTo[digest.Digest], `
		SELECT d FROM unnest($1::bytea[]) d
		WHERE EXISTS (SELECT FROM withdrawals WHERE digest = d)
		   OR NOT EXISTS (SELECT FROM files WHERE digest = d) AND NOT EXISTS (SELECT FROM draft_blobs WHERE digest = d) AND `+knownDigest, digests)
}

// Drafted tells gc of bytes that a Change is about to store. Call it outside
// the Change's transaction, so that it stands if the Change does not.
func (c *Catalog) Drafted(ctx context.Context, digests []digest.Digest) error {
	return c.exec(ctx, `INSERT INTO drafted SELECT unnest($1::bytea[]) ON CONFLICT DO NOTHING`, digests)
}

// Sweep forgets a blob that is still unneeded and then calls remove, while no
// draft can reserve it. So a row never outlives its bytes.
func (c *Catalog) Sweep(ctx context.Context, d digest.Digest, remove func() error) error {
	const deletable = `digest = $1 AND NOT EXISTS (SELECT FROM files WHERE digest = $1)`
	err := c.whileUnneeded(ctx, d, func(tx *Catalog) error {
		return tx.exec(ctx, `
			WITH forgotten AS (DELETE FROM blobs WHERE `+deletable+` RETURNING digest)
			INSERT INTO drafted SELECT digest FROM forgotten ON CONFLICT DO NOTHING`, d)
	})
	if err != nil {
		return err
	}
	return c.whileUnneeded(ctx, d, func(tx *Catalog) error {
		var storedAgain bool
		err := tx.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM blobs WHERE `+deletable+`)`, d).Scan(&storedAgain)
		if err != nil || storedAgain {
			return err
		}
		return remove()
	})
}

func (c *Catalog) whileUnneeded(ctx context.Context, d digest.Digest, do func(tx *Catalog) error) error {
	return c.transaction(ctx, func(tx *Catalog) error {
		if err := tx.exec(ctx, `SELECT pg_advisory_xact_lock($1)`, sweepLock); err != nil {
			return err
		}
		unneeded, err := tx.Unneeded(ctx, []digest.Digest{d})
		if err != nil || len(unneeded) == 0 {
			return err
		}
		return do(tx)
	})
}
