package publisher

import (
	"context"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// RemoveCollection removes a collection that was added, and that has no release or candidate.
func (p *Publisher) RemoveCollection(ctx context.Context, name string) error {
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		if _, err := tx.Collection(ctx, name); err != nil {
			return err
		}
		x, err := indexOrEmpty(ctx, tx, name)
		if err != nil {
			return err
		}
		if len(x.Releases) > 0 {
			return fault.Conflict.Errorf("%s has releases, which are kept for good; `acervo yank` advises against one", name)
		}
		proposing, err := tx.Proposing(ctx)
		if err != nil {
			return err
		}
		if slices.Contains(proposing, name) {
			return fault.Conflict.Errorf("%s has a candidate; `acervo releases` names it, and `acervo discard` removes it", name)
		}
		removed, err := tx.RemoveCollection(ctx, name)
		if err != nil {
			return err
		}
		if !removed {
			return fault.Conflict.Errorf("%s is built in, and cannot be removed; with no release it is not on the site", name)
		}
		return tx.Audit(ctx, "remove collection", name, "")
	})
}
