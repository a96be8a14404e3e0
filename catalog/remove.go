package catalog

import "context"

// RemoveCollection forgets the added definition of a collection that has no release or
// candidate, and reports whether there was one. Its drafts' bytes are left to gc. Call it inside Change.
func (c *Catalog) RemoveCollection(ctx context.Context, name string) (removed bool, err error) {
	err = c.db.QueryRow(ctx, `
		WITH drafts AS (DELETE FROM drafts WHERE collection = $1),
			receipts AS (DELETE FROM receipts WHERE collection = $1),
			privacy AS (DELETE FROM private_collections WHERE name = $1),
			definition AS (DELETE FROM collections WHERE name = $1 RETURNING name)
		SELECT EXISTS (SELECT FROM definition)`, name).Scan(&removed)
	return removed, err
}
