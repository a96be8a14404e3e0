package catalog

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// sequenceLeap is added to the number of an index that was taken in. Its place may
// have missed the last changes, and readers believe no index older than one they have seen.
const sequenceLeap = 1000

// nextSequence returns a number above that of any index that the catalog has seen. Call it inside Change.
func (c *Catalog) nextSequence(ctx context.Context, collection string) (sequence int64, err error) {
	err = c.db.QueryRow(ctx, `
		SELECT 1 + greatest(0,
			(SELECT sequence FROM indexes WHERE collection = $1),
			(SELECT max(sequence) FROM index_history WHERE collection = $1),
			(SELECT max(sequence) + $2 FROM index_history WHERE collection = $1 AND origin <> 'signed' AND origin <> 'migrated'))`,
		collection, sequenceLeap).Scan(&sequence)
	return sequence, err
}

// RecordSigned adds an index of the catalog's own to its history, with the decisions that it changes.
func (c *Catalog) RecordSigned(ctx context.Context, x *signing.Index, decisions []string) error {
	return c.exec(ctx, `INSERT INTO index_history VALUES ($1, $2, $3, $4, 'signed', coalesce($5::text[], '{}'))`,
		x.Collection, digest.Of(x.Body), x.Sequence, x.Updated, decisions)
}

// RecordTaken adds an index that was taken in, whole or without some of its releases.
func (c *Catalog) RecordTaken(ctx context.Context, x *signing.Index, whole bool) error {
	return c.exec(ctx, `
		INSERT INTO index_history VALUES ($1, $2, $3, $4, CASE WHEN $5 THEN 'taken' ELSE 'partly taken' END)
		ON CONFLICT (collection, digest) DO UPDATE SET origin = excluded.origin WHERE index_history.origin = 'partly taken'`,
		x.Collection, digest.Of(x.Body), x.Sequence, x.Updated, whole)
}

// Knows reports whether an index is in the catalog's past: it was signed here, or
// it is no later than one that was taken in or that the catalog had before it kept a history.
func (c *Catalog) Knows(ctx context.Context, x *signing.Index) (known bool, err error) {
	err = c.db.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM index_history WHERE collection = $1 AND digest = $2 AND origin = 'signed')
		    OR EXISTS (SELECT FROM index_history WHERE collection = $1 AND origin <> 'signed' AND origin <> 'partly taken'
		                                           AND sequence >= $3 AND updated >= $4)`,
		x.Collection, digest.Of(x.Body), x.Sequence, x.Updated).Scan(&known)
	return known, err
}

// DecidedSince lists the decisions that were changed here after some time.
func (c *Catalog) DecidedSince(ctx context.Context, collection string, since time.Time) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `
		SELECT DISTINCT unnest(decisions) FROM index_history WHERE collection = $1 AND updated > $2`, collection, since)
}

// Promoted names the releases that have been latest, the most recent first.
func (c *Catalog) Promoted(ctx context.Context, collection string) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `
		SELECT name FROM releases JOIN promotions ON release_id = id WHERE collection = $1 ORDER BY promoted_at DESC`, collection)
}

// ForgetReleases empties the cache of releases, which is wrong once a dump has taken the database's place.
func (c *Catalog) ForgetReleases() { c.cache.releases.Purge() }
