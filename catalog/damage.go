package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// A Blob is what the store should hold for some file.
type Blob struct {
	digest.Ref
	Damaged bool
	Read    time.Time // when its bytes were last seen to be right
}

// Blobs lists the blobs of a collection or, given "", of all, longest unread first. It leaves out the withdrawn ones.
func (c *Catalog) Blobs(ctx context.Context, collection string) ([]Blob, error) {
	return list(ctx, c, pgx.RowToStructByName[Blob], `
		SELECT size, digest, damaged, greatest(read_at, stored_at) AS read FROM blobs b
		WHERE EXISTS (SELECT FROM files JOIN releases ON id = release_id WHERE digest = b.digest AND $1 IN ('', collection))
		  AND digest NOT IN (SELECT digest FROM withdrawals) ORDER BY read`, collection)
}

// SetSound records that the store has just been seen to hold a blob's right bytes.
func (c *Catalog) SetSound(ctx context.Context, d digest.Digest) error {
	defer c.cache.changed()
	return c.exec(ctx, `UPDATE blobs SET read_at = now(), damaged_at = NULL WHERE digest = $1`, d)
}

// SetDamaged records that the store has lost a blob, or holds wrong bytes for it.
func (c *Catalog) SetDamaged(ctx context.Context, d digest.Digest) error {
	defer c.cache.changed()
	return c.exec(ctx, `UPDATE blobs SET damaged_at = now() WHERE digest = $1`, d)
}

// Examined says whether a blob was found damaged when it was last stored or read, and when that was.
func (c *Catalog) Examined(ctx context.Context, d digest.Digest) (damaged bool, when time.Time, err error) {
	err = c.db.QueryRow(ctx, `SELECT damaged, greatest(stored_at, read_at, damaged_at) FROM blobs WHERE digest = $1`, d).Scan(&damaged, &when)
	return damaged, when, orAbsent(err, fault.NotFound.Errorf("the catalog has no blob %s", d.Short()))
}

// Recorded returns the refs of those digests that the store should hold, whether or not it does.
func (c *Catalog) Recorded(ctx context.Context, digests []digest.Digest) ([]digest.Ref, error) {
	return list(ctx, c, pgx.RowToStructByName[digest.Ref], `
		SELECT size, digest FROM blobs
		WHERE digest = ANY($1::bytea[]) AND digest NOT IN (SELECT digest FROM withdrawals)`, digests)
}

// ManifestFile returns a release's manifest, byte for byte as it was signed.
func (c *Catalog) ManifestFile(ctx context.Context, r *Release) (data []byte, err error) {
	err = c.db.QueryRow(ctx, `SELECT manifest FROM releases WHERE id = $1`, r.ID).Scan(&data)
	return data, err
}

// Withdrawn reports whether some bytes are withdrawn.
func (c *Catalog) Withdrawn(ctx context.Context, d digest.Digest) (withdrawn bool, err error) {
	err = c.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM withdrawals WHERE digest = $1)`, d).Scan(&withdrawn)
	return withdrawn, err
}

// WithdrawnIn counts, by release, the withdrawals that touch each of a collection's.
func (c *Catalog) WithdrawnIn(ctx context.Context, collection string) (counts map[string]int, err error) {
	err = c.db.QueryRow(ctx, `
		SELECT coalesce(json_object_agg(name, n), '{}') FROM (
			SELECT name, count(DISTINCT digest) n FROM withdrawals JOIN files USING (digest) JOIN releases ON id = release_id
			WHERE collection = $1 AND kind IS NOT NULL GROUP BY name) counted`, collection).Scan(&counts)
	return counts, err
}

// DamagedFiles lists, by digest, the newest file of each damaged blob in a collection or, given "", in any.
func (c *Catalog) DamagedFiles(ctx context.Context, collection string) (map[digest.Digest]Holder, error) {
	type row struct {
		Digest digest.Digest
		Holder
	}
	rows, err := list(ctx, c, pgx.RowToStructByName[row], `
		SELECT DISTINCT ON (digest) digest, collection, name AS release, path
		FROM blobs JOIN files USING (digest) JOIN releases ON id = release_id
		WHERE damaged AND $1 IN ('', collection) AND digest NOT IN (SELECT digest FROM withdrawals) ORDER BY digest, id DESC, path`, collection)
	files := make(map[digest.Digest]Holder, len(rows))
	for _, r := range rows {
		files[r.Digest] = r.Holder
	}
	return files, err
}

type checkedDamage struct {
	digests []digest.Digest
	checked time.Time
}

// Damaged reports whether a blob is known to be damaged. It is for busy routes,
// and lags behind other daemons as RecentIndex does.
func (c *Catalog) Damaged(ctx context.Context, d digest.Digest) (bool, error) {
	known := c.cache.damage.Load()
	if known == nil || !c.IsRecent(known.checked) {
		checked := time.Now()
		digests, err := list(ctx, c, pgx.RowTo[digest.Digest], `SELECT digest FROM blobs WHERE damaged`)
		if err != nil {
			return false, err
		}
		known = &checkedDamage{digests, checked}
		c.cache.damage.Store(known)
	}
	return slices.Contains(known.digests, d), nil
}
