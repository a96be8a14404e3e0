package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/release"
)

// A WithdrawnFile is an artifact of some release, without its facts, whose bytes were withdrawn.
type WithdrawnFile struct {
	Release string
	release.Artifact
	// Refilled names the next release that has a file in the same cell, if any does.
	Refilled string
}

// WithdrawnFiles lists those of the releases in an index, oldest first.
func (c *Catalog) WithdrawnFiles(ctx context.Context, x *release.Index) ([]WithdrawnFile, error) {
	if len(x.Withdrawals) == 0 {
		return nil, nil
	}
	var names []string
	for _, entry := range x.Releases {
		names = append(names, entry.Name)
	}
	return list(ctx, c, pgx.RowToStructByNameLax[WithdrawnFile], `
		WITH listed AS (SELECT id, name FROM releases WHERE collection = $1 AND name = ANY ($2))
		SELECT r.name AS release, f.path, f.region, f.kind, f.variant, blobs.size, digest, coalesce((
			SELECT later.name FROM files g JOIN listed later ON later.id = g.release_id
			WHERE (g.kind, g.region, g.variant) = (f.kind, f.region, f.variant) AND g.release_id > f.release_id
			ORDER BY g.release_id LIMIT 1), '') AS refilled
		FROM withdrawals JOIN files f USING (digest) JOIN blobs USING (digest) JOIN listed r ON r.id = f.release_id
		WHERE f.kind IS NOT NULL ORDER BY r.id, f.path`, x.Collection, names)
}
