package catalog

import (
	"context"

	"github.com/ingeotec/acervo/internal/release"
)

// SetAlias points an alias at a release.
func (c *Catalog) SetAlias(ctx context.Context, collection, alias, target string) error {
	return c.exec(ctx, `
		WITH moved AS (
			INSERT INTO aliases SELECT collection, $2, id FROM releases WHERE collection = $1 AND name = $3
			ON CONFLICT (collection, name) DO UPDATE SET release_id = excluded.release_id
			RETURNING release_id)
		INSERT INTO promotions SELECT release_id FROM moved WHERE $2 = $4
		ON CONFLICT (release_id) DO UPDATE SET promoted_at = excluded.promoted_at`,
		collection, alias, target, release.Latest)
}

// RemoveAlias removes an alias, if it exists.
func (c *Catalog) RemoveAlias(ctx context.Context, collection, alias string) error {
	return c.exec(ctx, `DELETE FROM aliases WHERE collection = $1 AND name = $2`, collection, alias)
}

// FormerLatest names the release that was latest most recently and is not
// yanked, or returns "" if there is none.
func (c *Catalog) FormerLatest(ctx context.Context, collection string) (name string, err error) {
	err = c.db.QueryRow(ctx, `
		SELECT name FROM releases JOIN promotions ON release_id = id
		WHERE collection = $1 AND id NOT IN (SELECT release_id FROM yanks)
		ORDER BY promoted_at DESC LIMIT 1`, collection).Scan(&name)
	return name, orAbsent(err, nil)
}

// SetYank yanks a release, or with nil takes its yank back.
func (c *Catalog) SetYank(ctx context.Context, r *Release, yank *release.Yank) error {
	if yank == nil {
		return c.exec(ctx, `DELETE FROM yanks WHERE release_id = $1`, r.ID)
	}
	return c.exec(ctx, `INSERT INTO yanks VALUES ($1, $2, $3) ON CONFLICT (release_id) DO UPDATE SET reason = $2, yanked_at = $3`,
		r.ID, yank.Reason, yank.Time)
}
