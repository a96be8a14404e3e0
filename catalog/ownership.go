package catalog

import (
	"context"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release"
)

// ID returns the catalog's identity, which its store and its mirrors carry.
func (c *Catalog) ID(ctx context.Context) (id string, err error) {
	err = c.db.QueryRow(ctx, `SELECT id FROM identity`).Scan(&id)
	return id, err
}

// Recognizes reports whether a store with these blobs has been this catalog's. Two
// catalogs may hold the same artifact, but no two sign the same manifest.
func (c *Catalog) Recognizes(ctx context.Context, blobs []digest.Digest) (recognized bool, err error) {
	err = c.db.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM files WHERE digest = ANY($1::bytea[]) AND path = $2)
		    OR NOT EXISTS (SELECT FROM unnest($1::bytea[]) d WHERE NOT `+knownDigest+`)`,
		blobs, release.SignatureFile).Scan(&recognized)
	return recognized, err
}

// SetRestored entitles the catalog to take over each mirror of a collection from another catalog, once.
func (c *Catalog) SetRestored(ctx context.Context, collection string) error {
	return c.exec(ctx, `
		WITH unclaimed AS (UPDATE mirrors SET claimed = false WHERE collection = $1)
		INSERT INTO restored VALUES ($1) ON CONFLICT DO NOTHING`, collection)
}

// MayTakeOver reports whether a mirror's collection was restored after the mirror last carried this catalog's identity.
func (c *Catalog) MayTakeOver(ctx context.Context, id MirrorID) (may bool, err error) {
	err = c.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM mirrors JOIN restored USING (collection) WHERE id = $1 AND NOT claimed)`, id).Scan(&may)
	return may, err
}

// SetClaimed records that a mirror carries this catalog's identity.
func (c *Catalog) SetClaimed(ctx context.Context, id MirrorID) error {
	return c.exec(ctx, `UPDATE mirrors SET claimed = true WHERE id = $1 AND NOT claimed`, id)
}
