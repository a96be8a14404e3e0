package catalog

import (
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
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
			WITH receipt AS (INSERT INTO receipts (digest, collection) SELECT $1::digest, collection FROM drafts WHERE id = $4 ON CONFLICT DO NOTHING)
			INSERT INTO blobs (digest, size, part_crcs, stored_at) VALUES ($1, $2, $3, clock_timestamp())
			ON CONFLICT (digest) DO UPDATE SET stored_at = excluded.stored_at, part_crcs = excluded.part_crcs`, d, sums.Size, partsOf(sums), draftID)
	})
}

// An Arrival is a blob that has become durable, with what AddInspection takes of it.
type Arrival struct {
	Digest     digest.Digest
	Sums       blob.Checksums
	Key        string
	Inspection []byte
}

// AddArrivals is AddBlob and AddInspection for many blobs, each with a digest of its own, in one transaction.
func (c *Catalog) AddArrivals(ctx context.Context, draftID string, arrivals []Arrival) error {
	type row struct {
		Digest     digest.Digest `json:"digest"`
		Size       int64         `json:"size"`
		Parts      []int64       `json:"parts"`
		Key        string        `json:"key"`
		Inspection string        `json:"inspection"` // as text, since Postgres cannot take apart JSON that holds a NUL
	}
	rows := make([]row, len(arrivals))
	for i, a := range arrivals {
		rows[i] = row{a.Digest, a.Sums.Size, partsOf(a.Sums), a.Key, string(a.Inspection)}
	}
	data, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	defer c.cache.changed() // a damaged blob is sound again
	return c.transaction(ctx, func(tx *Catalog) error {
		if err := tx.TouchDraft(ctx, draftID); err != nil {
			return err
		}
		return tx.exec(ctx, `
			WITH arrivals AS (
				SELECT decode(digest, 'hex') AS digest, size, parts, key, inspection
				FROM json_to_recordset($1) AS a(digest text, size bigint, parts bigint[], key text, inspection text)
			), stored AS (
				INSERT INTO blobs (digest, size, part_crcs, stored_at)
				SELECT digest, size, parts, clock_timestamp() FROM arrivals ORDER BY digest
				ON CONFLICT (digest) DO UPDATE SET stored_at = excluded.stored_at, part_crcs = excluded.part_crcs
			), receipted AS (
				INSERT INTO receipts (digest, collection) SELECT digest, collection FROM arrivals, drafts WHERE id = $2 ON CONFLICT DO NOTHING
			)
			INSERT INTO inspections SELECT digest, key, inspection::json FROM arrivals ON CONFLICT DO NOTHING`, data, draftID)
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

// Stored returns the refs of those digests that have a blob not known to be damaged, and that are not Foreign to the caller.
func (c *Catalog) Stored(ctx context.Context, digests []digest.Digest) (map[digest.Ref]bool, error) {
	foreign, err := c.Foreign(ctx, digests)
	if err != nil {
		return nil, err
	}
	refs, err := list(ctx, c, pgx.RowToStructByName[digest.Ref], `SELECT size, digest FROM blobs WHERE digest = ANY($1::bytea[]) AND NOT damaged`, digests)
	stored := make(map[digest.Ref]bool, len(refs))
	for _, ref := range refs {
		if !foreign[ref.Digest] {
			stored[ref] = true
		}
	}
	return stored, err
}

// Inspection returns the JSON that was cached for a blob under a key, or a fault.NotFound.
func (c *Catalog) Inspection(ctx context.Context, d digest.Digest, key string) (inspection []byte, err error) {
	err = c.db.QueryRow(ctx, `SELECT inspection FROM inspections WHERE digest = $1 AND key = $2`, d, key).Scan(&inspection)
	return inspection, orAbsent(err, fault.NotFound)
}

// Inspections is Inspection for many blobs, each with its key. The result has nil for those that lack one.
func (c *Catalog) Inspections(ctx context.Context, digests []digest.Digest, keys []string) ([][]byte, error) {
	return list(ctx, c, pgx.RowTo[[]byte], `
		SELECT (SELECT inspection FROM inspections WHERE (digest, key) = (wanted.digest, wanted.key))
		FROM unnest($1::bytea[], $2::text[]) WITH ORDINALITY AS wanted(digest, key, position) ORDER BY position`, digests, keys)
}

// AddInspection caches what was read from a stored blob, as JSON. The key says how it was read.
func (c *Catalog) AddInspection(ctx context.Context, d digest.Digest, key string, inspection []byte) error {
	return c.exec(ctx, `INSERT INTO inspections VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, d, key, inspection)
}
