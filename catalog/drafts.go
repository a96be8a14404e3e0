package catalog

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
)

var errNoDraft = fault.NotFound.Errorf("the draft is gone, published or given up by gc; publish again")

// A Draft is a release whose bytes are still arriving. It never changes.
type Draft struct {
	Collection string
	Release    string
	Request    json.RawMessage // what the publisher was asked for
}

// AddDraft records a draft, and returns its id.
func (c *Catalog) AddDraft(ctx context.Context, d Draft) (string, error) {
	id := rand.Text()
	return id, c.exec(ctx, `INSERT INTO drafts (id, collection, release, request) VALUES ($1, $2, $3, $4)`, id, d.Collection, d.Release, d.Request)
}

// Draft finds a draft, or returns a fault.NotFound.
func (c *Catalog) Draft(ctx context.Context, id string) (Draft, error) {
	d, err := one[Draft](ctx, c, `SELECT collection, release, request FROM drafts WHERE id = $1`, id)
	return d, orAbsent(err, errNoDraft)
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

// RemoveDraftsOf forgets every draft of a release's name.
func (c *Catalog) RemoveDraftsOf(ctx context.Context, collection, release string) error {
	return c.exec(ctx, `DELETE FROM drafts WHERE collection = $1 AND release = $2`, collection, release)
}

// RemoveIdleDrafts forgets the drafts that have lain untouched and are no candidates, and counts them.
func (c *Catalog) RemoveIdleDrafts(ctx context.Context, idle time.Duration) (int64, error) {
	tag, err := c.db.Exec(ctx, `DELETE FROM drafts WHERE touched_at < now() - $1::interval AND id NOT IN (SELECT draft_id FROM candidates)`, idle)
	return tag.RowsAffected(), err
}
