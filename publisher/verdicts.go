package publisher

import (
	"context"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/release/verdict"
)

// Record attaches a report of `acervo reproduce` to a release. As with any
// other change, the collection's pages are then written again.
func (p *Publisher) Record(ctx context.Context, collection, name string, record verdict.Record) error {
	return p.amend(ctx, collection, func(tx *catalog.Catalog, x *signing.Index) error {
		r, err := tx.ReleaseIn(ctx, x, name)
		if err != nil {
			return err
		}
		if err := record.Validate(r.Manifest); err != nil {
			return err
		}
		if err := tx.AddVerdicts(ctx, r, record); err != nil {
			return err
		}
		return tx.Audit(ctx, "record", collection+"/"+r.Release, verdict.Count(record.Regions).String())
	})
}
