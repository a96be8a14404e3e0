package catalog

import "context"

// Notes returns the notes of those of the named releases that have any, by name.
func (c *Catalog) Notes(ctx context.Context, collection string, releases []string) (notes map[string]string, err error) {
	err = c.db.QueryRow(ctx, `
		SELECT coalesce(json_object_agg(name, notes), '{}') FROM releases
		WHERE collection = $1 AND name = ANY($2) AND notes <> ''`, collection, releases).Scan(&notes)
	return notes, err
}
