package publisher

import (
	"context"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// amend makes a change to a collection that has releases, and signs its next index.
func (p *Publisher) amend(ctx context.Context, collection string, do func(*catalog.Catalog, *signing.Index) error) error {
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		x, err := tx.Index(ctx, collection)
		if err != nil {
			return err
		}
		if err := do(tx, x); err != nil {
			return err
		}
		return p.reindex(ctx, tx, collection)
	})
}

// Alias points an alias at a release.
func (p *Publisher) Alias(ctx context.Context, collection, alias, target string) error {
	return p.amend(ctx, collection, func(tx *catalog.Catalog, x *signing.Index) error {
		entry, err := x.Resolve(target)
		if err != nil {
			return err
		}
		if _, moves := x.Aliases[alias]; !moves && alias != release.Latest {
			if err := release.ValidateName("alias", alias); err != nil {
				return err
			}
			if err := nameIsFree(x, alias); err != nil {
				return err
			}
		}
		if alias == release.Latest && entry.Yank != nil {
			return fault.Conflict.Errorf("%s is yanked, so it cannot be latest; `acervo yank %[1]s --undo` takes that back", entry.Name)
		}
		if err := tx.SetAlias(ctx, collection, alias, entry.Name); err != nil {
			return err
		}
		return tx.Audit(ctx, "alias", collection+"/"+alias, entry.Name)
	})
}

// Unalias removes an alias.
func (p *Publisher) Unalias(ctx context.Context, collection, alias string) error {
	return p.amend(ctx, collection, func(tx *catalog.Catalog, x *signing.Index) error {
		if _, ok := x.Aliases[alias]; !ok {
			return fault.NotFound.Errorf("%s has no alias %.80q; `acervo releases` lists them", collection, alias)
		}
		if err := tx.RemoveAlias(ctx, collection, alias); err != nil {
			return err
		}
		return tx.Audit(ctx, "remove alias", collection+"/"+alias, x.Aliases[alias])
	})
}

// Yank advises against a release. If it is latest, latest goes back to where it was.
func (p *Publisher) Yank(ctx context.Context, collection, name, reason string) error {
	if reason != "" {
		if err := release.ValidateReason(reason); err != nil {
			return err
		}
	}
	return p.amend(ctx, collection, func(tx *catalog.Catalog, x *signing.Index) error {
		r, err := tx.ReleaseIn(ctx, x, name)
		if err != nil {
			return err
		}
		if err := tx.SetYank(ctx, r, &release.Yank{Reason: reason, Time: now()}); err != nil {
			return err
		}
		if x.Aliases[release.Latest] == r.Release {
			if err := moveLatestBack(ctx, tx, collection); err != nil {
				return err
			}
		}
		return tx.Audit(ctx, "yank", collection+"/"+r.Release, reason)
	})
}

func moveLatestBack(ctx context.Context, tx *catalog.Catalog, collection string) error {
	former, err := tx.FormerLatest(ctx, collection)
	if err != nil {
		return err
	}
	if former == "" {
		return tx.RemoveAlias(ctx, collection, release.Latest)
	}
	return tx.SetAlias(ctx, collection, release.Latest, former)
}

// Unyank takes a yank back. It does not move latest.
func (p *Publisher) Unyank(ctx context.Context, collection, name string) error {
	return p.amend(ctx, collection, func(tx *catalog.Catalog, x *signing.Index) error {
		r, err := tx.ReleaseIn(ctx, x, name)
		if err != nil {
			return err
		}
		if err := tx.SetYank(ctx, r, nil); err != nil {
			return err
		}
		return tx.Audit(ctx, "undo yank", collection+"/"+r.Release, "")
	})
}
