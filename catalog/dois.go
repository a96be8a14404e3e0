package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// SetDOI gives a release a DOI, or with "" takes it away.
func (c *Catalog) SetDOI(ctx context.Context, r *Release, doi string) error {
	if doi == "" {
		return c.exec(ctx, `DELETE FROM dois WHERE release_id = $1`, r.ID)
	}
	return c.exec(ctx, `INSERT INTO dois VALUES ($1, $2) ON CONFLICT (release_id) DO UPDATE SET doi = $2`, r.ID, doi)
}

// A Deposit is the record that was opened for a release at a service that gives DOIs.
type Deposit struct {
	Release string
	Service string
	Record  string
}

// Deposits lists those of a collection, newest release first.
func (c *Catalog) Deposits(ctx context.Context, collection string) ([]Deposit, error) {
	return list(ctx, c, pgx.RowToStructByName[Deposit], `
		SELECT name AS release, service, record FROM deposits JOIN releases ON id = release_id
		WHERE collection = $1 ORDER BY id DESC`, collection)
}

// SetDeposit notes a release's record at a service.
func (c *Catalog) SetDeposit(ctx context.Context, r *Release, service, record string) error {
	return c.exec(ctx, `
		INSERT INTO deposits VALUES ($1, $2, $3) ON CONFLICT (release_id, service) DO UPDATE SET record = $3`,
		r.ID, service, record)
}
