package catalog

import (
	"context"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// AddErasedBlob records withdrawn bytes that this daemon never had, so that a
// restored release can name them.
func (c *Catalog) AddErasedBlob(ctx context.Context, ref digest.Ref) error {
	return c.exec(ctx, `INSERT INTO blobs (digest, size, part_crcs) VALUES ($1, $2, '{}') ON CONFLICT DO NOTHING`, ref.Digest, ref.Size)
}

// KeyInUse reports whether the signing key has signed anything, or was chosen
// by a person. If not, it is one that the daemon made for itself at its first start.
func (c *Catalog) KeyInUse(ctx context.Context) (inUse bool, err error) {
	err = c.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM indexes) OR EXISTS (SELECT FROM audit WHERE action = 'new key')`).Scan(&inUse)
	return inUse, err
}
