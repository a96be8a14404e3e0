package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// AddErasedBlob records withdrawn bytes that this daemon never had, so that a
// restored release can name them.
func (c *Catalog) AddErasedBlob(ctx context.Context, ref digest.Ref) error {
	return c.exec(ctx, `INSERT INTO blobs (digest, size, part_crcs) VALUES ($1, $2, '{}') ON CONFLICT DO NOTHING`, ref.Digest, ref.Size)
}

// KeyInUse reports whether the signing key has signed anything, or was chosen
// by a person. If not, it is one that the daemon made for itself at its first start.
func (c *Catalog) KeyInUse(ctx context.Context) (inUse bool, err error) {
	err = c.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM indexes) OR key_chosen FROM identity`).Scan(&inUse)
	return inUse, err
}

// SetKeyChosen records that a person has imported or rotated the signing key.
func (c *Catalog) SetKeyChosen(ctx context.Context) error {
	return c.exec(ctx, `UPDATE identity SET key_chosen = true`)
}

// ExpectBlobs records the blobs of a release that is taken in before its bytes are
// read. Those that had no row count as damaged until SetMeasured. Call it inside Change.
func (c *Catalog) ExpectBlobs(ctx context.Context, refs []digest.Ref) error {
	if err := c.exec(ctx, `SELECT pg_advisory_xact_lock_shared($1)`, sweepLock); err != nil {
		return err
	}
	digests, sizes := make([]digest.Digest, len(refs)), make([]int64, len(refs))
	for i, ref := range refs {
		digests[i], sizes[i] = ref.Digest, ref.Size
	}
	return c.exec(ctx, `
		INSERT INTO blobs (digest, size, part_crcs, stored_at, damaged_at)
		SELECT unnest($1::bytea[]), unnest($2::bigint[]), '{}', 'epoch', now() ON CONFLICT DO NOTHING`, digests, sizes)
}

// An Expected is a blob whose bytes the catalog has yet to read, and the newest file that has them.
type Expected struct {
	digest.Ref
	Collection, Release, Path string
}

// ExpectedBlobs lists what ExpectBlobs recorded and is not yet measured, the smallest first.
func (c *Catalog) ExpectedBlobs(ctx context.Context) ([]Expected, error) {
	return list(ctx, c, pgx.RowToStructByName[Expected], `
		SELECT DISTINCT ON (b.size, digest) b.size, digest, collection, name AS release, path
		FROM blobs b JOIN files USING (digest) JOIN releases ON id = release_id
		WHERE cardinality(part_crcs) = 0 AND (b.size > 0 OR damaged) AND digest NOT IN (SELECT digest FROM withdrawals)
		ORDER BY b.size, digest, id DESC`)
}

// SetMeasured records that the store holds an expected blob's right bytes, and their checksums.
func (c *Catalog) SetMeasured(ctx context.Context, d digest.Digest, sums blob.Checksums) error {
	defer c.cache.changed()
	return c.exec(ctx, `UPDATE blobs SET part_crcs = $2, stored_at = clock_timestamp() WHERE digest = $1`, d, partsOf(sums))
}
