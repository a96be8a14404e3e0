package catalog

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release"
)

// AddWithdrawals records that some bytes are withdrawn, and forgets what was
// read from them. The first reason stands.
func (c *Catalog) AddWithdrawals(ctx context.Context, withdrawals ...release.Withdrawal) error {
	var digests []digest.Digest
	var reasons []string
	var times []time.Time
	for _, w := range withdrawals {
		digests = append(digests, w.Digest)
		reasons = append(reasons, w.Reason)
		times = append(times, w.Time)
	}
	err := c.exec(ctx, `
		WITH forgotten AS (DELETE FROM inspections WHERE digest = ANY ($1::bytea[]))
		INSERT INTO withdrawals SELECT * FROM unnest($1::bytea[], $2::text[], $3::timestamptz[]) ON CONFLICT DO NOTHING`, digests, reasons, times)
	if err != nil {
		return err
	}
	return c.analyzeAfter(ctx, len(withdrawals), "withdrawals (digest)")
}

// Withdrawals lists every withdrawal, in any collection.
func (c *Catalog) Withdrawals(ctx context.Context) (release.Withdrawals, error) {
	return list(ctx, c, pgx.RowToStructByName[release.Withdrawal], `SELECT digest, reason, withdrawn_at AS time FROM withdrawals ORDER BY digest`)
}

// WithdrawalsOf lists the withdrawals of those of the digests that have one.
func (c *Catalog) WithdrawalsOf(ctx context.Context, digests []digest.Digest) (release.Withdrawals, error) {
	return list(ctx, c, pgx.RowToStructByName[release.Withdrawal], `
		SELECT digest, reason, withdrawn_at AS time FROM withdrawals WHERE digest = ANY ($1::bytea[]) ORDER BY digest`, digests)
}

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
		WITH listed AS (SELECT id, name FROM releases WHERE collection = $1 AND name = ANY ($2)),
		gone AS (
			SELECT f.*, r.name, blobs.size
			FROM withdrawals JOIN files f USING (digest) JOIN blobs USING (digest) JOIN listed r ON r.id = f.release_id
			WHERE f.kind IS NOT NULL),
		cells AS MATERIALIZED (
			SELECT f.*, coalesce((
				SELECT later.name FROM files g JOIN listed later ON later.id = g.release_id
				WHERE (g.kind, g.region, g.variant) = (f.kind, f.region, f.variant) AND g.release_id > f.release_id
				ORDER BY g.release_id LIMIT 1), '') AS refilled
			FROM (SELECT DISTINCT release_id, kind, region, variant FROM gone) f)
		SELECT name AS release, path, region, kind, variant, size, digest, refilled
		FROM gone JOIN cells USING (release_id, kind, region, variant) ORDER BY release_id, path`, x.Collection, names)
}
