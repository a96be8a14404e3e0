package catalog

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check/draft"
)

var errNoDraft = fault.NotFound.Errorf("the draft is gone, published or given up by gc; publish again")

// AddDraft records a draft, and returns its id.
func (c *Catalog) AddDraft(ctx context.Context, collection string, r draft.Request) (string, error) {
	id := rand.Text()
	return id, c.exec(ctx, `INSERT INTO drafts VALUES ($1, $2, $3, $4)`, id, collection, r.Release, r)
}

// A Draft is what a draft was made from. It is shared, and must not be changed.
type Draft struct {
	Collection string
	draft.Request
}

// Draft finds a draft, and tells gc that it is in use.
func (c *Catalog) Draft(ctx context.Context, id string) (*Draft, error) {
	if err := c.TouchDraft(ctx, id); err != nil {
		return nil, err
	}
	d, ok := c.cache.drafts.Get(id)
	if ok {
		return d, nil
	}
	d = new(Draft)
	if err := c.db.QueryRow(ctx, `SELECT collection, request FROM drafts WHERE id = $1`, id).Scan(&d.Collection, &d.Request); err != nil {
		return nil, orAbsent(err, errNoDraft)
	}
	c.cache.drafts.Add(id, d)
	return d, nil
}

// TouchDraft tells gc that a draft is in use.
func (c *Catalog) TouchDraft(ctx context.Context, id string) error {
	return orAbsent(c.db.QueryRow(ctx, `UPDATE drafts SET touched_at = now() WHERE id = $1 RETURNING id`, id).Scan(&id), errNoDraft)
}

// Reserve keeps blobs from gc for as long as the draft lives. Reserve a blob
// before asking whether it is stored, and before storing it.
func (c *Catalog) Reserve(ctx context.Context, id string, digests []digest.Digest) error {
	return c.transaction(ctx, func(tx *Catalog) error {
		if err := tx.exec(ctx, `SELECT pg_advisory_xact_lock_shared($1)`, sweepLock); err != nil {
			return err
		}
		if err := tx.TouchDraft(ctx, id); err != nil {
			return err
		}
		return tx.exec(ctx, `INSERT INTO draft_blobs SELECT $1, unnest($2::bytea[]) ON CONFLICT DO NOTHING`, id, digests)
	})
}

// RemoveDraft forgets a draft.
func (c *Catalog) RemoveDraft(ctx context.Context, id string) error {
	return c.exec(ctx, `DELETE FROM drafts WHERE id = $1`, id)
}

// RemoveIdleDrafts forgets the drafts that have lain untouched, and counts them.
func (c *Catalog) RemoveIdleDrafts(ctx context.Context, idle time.Duration) (int64, error) {
	tag, err := c.db.Exec(ctx, `DELETE FROM drafts WHERE touched_at < now() - $1::interval`, idle)
	return tag.RowsAffected(), err
}
