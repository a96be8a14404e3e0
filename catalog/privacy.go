package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// Private reports whether a collection is private.
func (c *Catalog) Private(ctx context.Context, collection string) (private bool, err error) {
	err = c.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM private_collections WHERE name = $1)`, collection).Scan(&private)
	return private, err
}

// PrivateCollections names the private collections.
func (c *Catalog) PrivateCollections(ctx context.Context) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `SELECT name FROM private_collections`)
}

// SetPrivate makes a collection private. Call it inside Change, before the first release.
func (c *Catalog) SetPrivate(ctx context.Context, collection string) error {
	return c.exec(ctx, `INSERT INTO private_collections (name) VALUES ($1) ON CONFLICT DO NOTHING`, collection)
}

// SetPublic makes a collection public. Call it inside Change, and sign the next index.
func (c *Catalog) SetPublic(ctx context.Context, collection string) error {
	return c.exec(ctx, `DELETE FROM private_collections WHERE name = $1`, collection)
}

type withinKey struct{}

// Within returns the context of a caller who is limited to some collections.
// Bytes that are foreign to those count as not stored, so the caller must send them.
func Within(ctx context.Context, collections []string) context.Context {
	return context.WithValue(ctx, withinKey{}, collections)
}

func within(ctx context.Context) []string {
	collections, _ := ctx.Value(withinKey{}).([]string)
	return collections
}

// Foreign returns those of the digests that a limited caller has not shown to have:
// they were never sent for its collections, and are in nothing that it may read.
func (c *Catalog) Foreign(ctx context.Context, digests []digest.Digest) (map[digest.Digest]bool, error) {
	if len(within(ctx)) == 0 {
		return nil, nil
	}
	found, err := list(ctx, c, pgx.RowTo[digest.Digest], `
		SELECT d FROM unnest($1::bytea[]) d
		WHERE NOT EXISTS (SELECT FROM receipts WHERE digest = d AND collection = ANY($2))
		  AND NOT EXISTS (SELECT FROM draft_blobs JOIN candidates USING (draft_id) WHERE digest = d AND collection = ANY($2))
		  AND NOT EXISTS (
			SELECT FROM files JOIN releases ON id = release_id
			WHERE digest = d AND (collection = ANY($2) OR collection NOT IN (SELECT name FROM private_collections)))`,
		digests, within(ctx))
	foreign := make(map[digest.Digest]bool, len(found))
	for _, d := range found {
		foreign[d] = true
	}
	return foreign, err
}

// MayResume reports whether the caller may go on with an unfinished upload. A limited one
// may not if another collection's draft could have begun it, since sending the end would prove nothing.
func (c *Catalog) MayResume(ctx context.Context, d digest.Digest) (may bool, err error) {
	if len(within(ctx)) == 0 {
		return true, nil
	}
	err = c.db.QueryRow(ctx, `
		SELECT NOT EXISTS (SELECT FROM draft_blobs JOIN drafts ON id = draft_id WHERE digest = $1 AND collection <> ALL($2))`,
		d, within(ctx)).Scan(&may)
	return may, err
}
