package catalog

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// Index returns a collection's index, or a fault.NotFound before its first release.
func (c *Catalog) Index(ctx context.Context, collection string) (*signing.Index, error) {
	return c.index(ctx, collection, 0)
}

// NoIndex is the fault.NotFound for a collection that has no release.
func NoIndex(collection string) error {
	return fault.NotFound.Errorf("%.80s has no release yet; `acervo publish` makes one", collection)
}

// RecentIndex is Index for busy routes. It may lag a quarter of a second behind
// a change made through another daemon.
func (c *Catalog) RecentIndex(ctx context.Context, collection string) (*signing.Index, error) {
	return c.index(ctx, collection, recently)
}

func (c *Catalog) index(ctx context.Context, collection string, maxAge time.Duration) (*signing.Index, error) {
	x, fresh := c.cache.index(collection, maxAge)
	if fresh {
		return x, nil
	}
	// The body is read only if the signature has changed. The sequence number would
	// not tell, since a restored dump gives out the same numbers again.
	var known []byte
	if x != nil {
		known = x.Signature
	}
	checked, read := time.Now(), new(signing.Index)
	err := c.db.QueryRow(ctx, `
		SELECT CASE WHEN signature IS DISTINCT FROM $2 THEN body END, signature FROM indexes WHERE collection = $1`,
		collection, known).Scan(&read.Body, &read.Signature)
	if err != nil {
		return nil, orAbsent(err, NoIndex(collection))
	}
	if read.Body != nil {
		if read.Index, err = release.ParseIndex(read.Body); err != nil {
			return nil, err
		}
		if x != nil && !followsOn(x, read) {
			c.ForgetReleases()
		}
		x = read
	}
	if !c.uncommitted {
		c.cache.indexes.Store(collection, &checkedIndex{x, checked})
	}
	return x, nil
}

// followsOn reports whether an index can have come from another by ordinary changes. If not,
// a dump was restored or history was taken in, and a name may now stand for another release.
func followsOn(before, after *signing.Index) bool {
	return after.Sequence > before.Sequence && after.Sequence < before.Sequence+sequenceLeap
}

// Indexed lists the collections that have a release.
func (c *Catalog) Indexed(ctx context.Context) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `SELECT collection FROM indexes ORDER BY collection`)
}

// NextIndex gathers the index that follows the stored one. Call it inside Change.
func (c *Catalog) NextIndex(ctx context.Context, collection string) (x *release.Index, err error) {
	x = &release.Index{Format: release.FormatVersion, Collection: collection}
	if x.Private, err = c.Private(ctx, collection); err != nil {
		return nil, err
	}
	if x.Private {
		x.Format = release.PrivateIndexFormat
	}
	if x.Sequence, err = c.nextSequence(ctx, collection); err != nil {
		return nil, err
	}
	err = c.db.QueryRow(ctx, `
		SELECT coalesce(json_object_agg(a.name, r.name), '{}')
		FROM aliases a JOIN releases r ON r.id = a.release_id WHERE a.collection = $1`, collection).Scan(&x.Aliases)
	if err != nil {
		return nil, err
	}
	x.Releases, err = list(ctx, c, scanEntry, `
		SELECT name, published_at, artifacts, size, sums, reason, yanked_at, coalesce(doi, '') AS doi
		FROM releases LEFT JOIN yanks ON yanks.release_id = id LEFT JOIN dois ON dois.release_id = id
		WHERE collection = $1 ORDER BY id`, collection)
	if err != nil {
		return nil, err
	}
	x.Withdrawals, err = list(ctx, c, pgx.RowToStructByName[release.Withdrawal], `
		SELECT digest, reason, withdrawn_at AS time FROM withdrawals w
		WHERE EXISTS (SELECT FROM files f JOIN releases r ON r.id = f.release_id WHERE f.digest = w.digest AND r.collection = $1)
		ORDER BY digest`, collection)
	if err != nil {
		return nil, err
	}
	x.Keys, err = c.Keys(ctx)
	return x, err
}

func scanEntry(row pgx.CollectableRow) (release.Entry, error) {
	r, err := pgx.RowToStructByName[struct {
		Name        string
		PublishedAt time.Time
		Artifacts   int
		Size        int64
		Sums        digest.Digest
		Reason      *string
		YankedAt    *time.Time
		DOI         string
	}](row)
	entry := release.Entry{Name: r.Name, Published: r.PublishedAt, Artifacts: r.Artifacts, Size: r.Size, Sums: r.Sums, DOI: r.DOI}
	if r.YankedAt != nil {
		entry.Yank = &release.Yank{Reason: *r.Reason, Time: *r.YankedAt}
	}
	return entry, err
}

// PutIndex replaces a collection's index.
func (c *Catalog) PutIndex(ctx context.Context, x *signing.Index) error {
	return c.exec(ctx, `
		INSERT INTO indexes VALUES ($1, $2, $3, $4)
		ON CONFLICT (collection) DO UPDATE SET sequence = $2, body = $3, signature = $4`,
		x.Collection, x.Sequence, x.Body, x.Signature)
}
