package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// AddBlob records a blob that has become durable for a draft. If gc has given
// the draft up, the bytes may be gone again, and it returns a fault.NotFound.
func (c *Catalog) AddBlob(ctx context.Context, draftID string, d digest.Digest, sums blob.Checksums) error {
	defer c.cache.changed() // a damaged blob is sound again
	return c.transaction(ctx, func(tx *Catalog) error {
		if err := tx.TouchDraft(ctx, draftID); err != nil {
			return err
		}
		return tx.exec(ctx, `
			INSERT INTO blobs (digest, size, part_crcs, stored_at) VALUES ($1, $2, $3, clock_timestamp())
			ON CONFLICT (digest) DO UPDATE SET stored_at = excluded.stored_at, part_crcs = excluded.part_crcs`, d, sums.Size, partsOf(sums))
	})
}

func partsOf(sums blob.Checksums) []int64 {
	parts := make([]int64, len(sums.Parts))
	for i, crc := range sums.Parts {
		parts[i] = int64(crc)
	}
	return parts
}

func checksumsOf(size int64, parts []int64) blob.Checksums {
	sums := blob.Checksums{Size: size}
	for _, crc := range parts {
		sums.Parts = append(sums.Parts, uint64(crc))
	}
	return sums
}

// Stored returns the refs of those digests that have a blob not known to be damaged.
func (c *Catalog) Stored(ctx context.Context, digests []digest.Digest) (map[digest.Ref]bool, error) {
	refs, err := list(ctx, c, pgx.RowToStructByName[digest.Ref], `SELECT size, digest FROM blobs WHERE digest = ANY($1::bytea[]) AND NOT damaged`, digests)
	stored := make(map[digest.Ref]bool, len(refs))
	for _, ref := range refs {
		stored[ref] = true
	}
	return stored, err
}

// Inspection returns the JSON that was cached for a blob under a key, or a fault.NotFound.
func (c *Catalog) Inspection(ctx context.Context, d digest.Digest, key string) (inspection []byte, err error) {
	err = c.db.QueryRow(ctx, `SELECT inspection FROM inspections WHERE digest = $1 AND key = $2`, d, key).Scan(&inspection)
	return inspection, orAbsent(err, fault.NotFound)
}

// AddInspection caches what was read from a stored blob, as JSON. The key says how it was read.
func (c *Catalog) AddInspection(ctx context.Context, d digest.Digest, key string, inspection []byte) error {
	return c.exec(ctx, `INSERT INTO inspections VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, d, key, inspection)
}

// AddWithdrawal records that some bytes are withdrawn, and forgets what was
// read from them. The first reason stands.
func (c *Catalog) AddWithdrawal(ctx context.Context, w release.Withdrawal) error {
	return c.exec(ctx, `
		WITH forgotten AS (DELETE FROM inspections WHERE digest = $1)
		INSERT INTO withdrawals VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, w.Digest, w.Reason, w.Time)
}

// Withdrawals lists every withdrawal, in any collection.
func (c *Catalog) Withdrawals(ctx context.Context) ([]release.Withdrawal, error) {
	return list(ctx, c, pgx.RowToStructByName[release.Withdrawal], `SELECT digest, reason, withdrawn_at AS time FROM withdrawals`)
}
