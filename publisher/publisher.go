// Package publisher turns a draft into a checked, signed release, and makes
// every other change that a collection's signed index records.
package publisher

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// A Publisher is safe for concurrent use, also beside those of other daemons.
// Each of its changes happens whole or not at all.
type Publisher struct {
	Catalog  *catalog.Catalog
	Store    blob.Store
	Formats  check.Formats
	Services []jobs.Service // told of each change
	Data     local.Folder   // where the owner's token and copies of the signing key are
	Log      *slog.Logger

	sightings sightings
	kept      sync.Map // by the name of a note, a string that stands for what the store was last given
}

// AddCollection registers a definition. Releases already made keep their own.
func (p *Publisher) AddCollection(ctx context.Context, c *collection.Collection) error {
	if err := cmp.Or(c.Validate(), c.ValidateFormats(p.Formats.Names())); err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		if err := tx.PutCollection(ctx, c); err != nil {
			return err
		}
		return tx.Audit(ctx, "add collection", c.Name, "")
	})
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
