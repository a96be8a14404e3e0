// Package publisher turns a draft into a checked, signed release, and makes
// every other change that a collection's signed index records.
package publisher

import (
	"context"
	"encoding/json"
	"time"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// A Publisher is safe for concurrent use, also beside those of other daemons.
// Each of its changes happens whole or not at all.
type Publisher struct {
	Catalog  *catalog.Catalog
	Store    blob.Store
	Services []jobs.Service // told of each change

	sightings sightings
}

// AddCollection registers a definition. Releases already made keep their own.
func (p *Publisher) AddCollection(ctx context.Context, c *collection.Collection) error {
	if err := c.Validate(); err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		if err := tx.PutCollection(ctx, c); err != nil {
			return err
		}
		return tx.Audit(ctx, "add collection", c.Name, "")
	})
}

// reindex signs the next index of each collection, and queues the jobs that follow from it.
func (p *Publisher) reindex(ctx context.Context, tx *catalog.Catalog, collections ...string) error {
	secret, err := tx.Secret(ctx)
	if err != nil {
		return err
	}
	for _, name := range collections {
		x, err := tx.NextIndex(ctx, name)
		if err != nil {
			return err
		}
		x.Updated = now()
		body, err := indented(x)
		if err != nil {
			return err
		}
		files := signing.IndexFiles{Body: body, Signature: secret.Sign(signing.IndexClaim(name), body)}
		if err := tx.PutIndex(ctx, &signing.Index{Index: x, IndexFiles: files}); err != nil {
			return err
		}
		for _, service := range p.Services {
			if err := tx.Enqueue(ctx, service.AfterChange(name)...); err != nil {
				return err
			}
		}
	}
	return nil
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func indented(v any) ([]byte, error) {
	data, err := json.MarshalIndent(v, "", "  ")
	return append(data, '\n'), err
}
