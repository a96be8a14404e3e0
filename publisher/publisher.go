// Package publisher turns a draft into a checked, signed release, and makes
// every other change that a collection's signed index records.
//
// A release takes three calls: Draft says which files are needed (draft.go), Receive
// stores and inspects each (receive.go), and Publish judges them and signs (publish.go).
// Every change ends by signing the next index and queueing the jobs that follow (index.go).
package publisher

import (
	"context"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/jobs"
	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// Parts are what a Publisher works with.
type Parts struct {
	Catalog *catalog.Catalog
	Store   blob.Store
	Formats check.Formats
	// Readme writes the README of a release whose maintainer gave none. The parent may be nil.
	Readme   func(m, parent *release.Manifest) ([]byte, error)
	Services []jobs.Service // told of each change
	Data     local.Folder   // where the owner's token and copies of the signing key are
	Log      *slog.Logger
}

// A Publisher is safe for concurrent use, also beside those of other daemons.
// Each of its changes happens whole or not at all.
type Publisher struct {
	Parts

	// drafts spares each upload the decoding of its whole draft, which never changes.
	drafts *lru.Cache[string, *storedDraft]
	// rereads bounds the memory of inspections that the catalog lacks, as it does after an upgrade that changes the checks.
	rereads   *semaphore.Weighted
	sightings sightings
	written   writtenNotes
}

// New returns a Publisher. Call Start before anything else.
func New(parts Parts) *Publisher {
	drafts, _ := lru.New[string, *storedDraft](8) // fails only for a size below 1
	return &Publisher{Parts: parts, drafts: drafts, rereads: semaphore.NewWeighted(2)}
}

// AddCollection registers a definition. Releases already made keep their own.
func (p *Publisher) AddCollection(ctx context.Context, c *collection.Collection) error {
	if err := c.Validate(); err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	if err := c.ValidateFormats(p.Formats.Names()); err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		if err := applyPrivacy(ctx, tx, c); err != nil {
			return err
		}
		if err := tx.PutCollection(ctx, c); err != nil {
			return err
		}
		return tx.Audit(ctx, "add collection", c.Name, "")
	})
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
