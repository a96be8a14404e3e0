package publisher

import (
	"context"
	"fmt"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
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

// Alias points an alias at a release that is not yanked. Moving latest takes
// what publishing a release as latest does.
func (p *Publisher) Alias(ctx context.Context, collection, alias, target string, consent draft.Consent) error {
	next, seen, err := p.Catalog.Resolve(ctx, collection, target)
	if err != nil {
		return err
	}
	if err := mayPoint(seen, alias, next.Release); err != nil {
		return err
	}
	detail := next.Release
	if alias == release.Latest {
		ruling, err := p.judgePromotion(ctx, seen, next.Manifest, consent)
		if err != nil {
			return err
		}
		for _, w := range ruling.Waivers {
			detail += fmt.Sprintf("; waived %s:%s=%s", w.Rule, w.Path, w.Reason)
		}
	}

	return p.amend(ctx, collection, func(tx *catalog.Catalog, x *signing.Index) error {
		// While the gate ran, the release may have been yanked or latest moved.
		if err := mayPoint(x, alias, next.Release); err != nil {
			return err
		}
		if _, err := tx.Candidate(ctx, collection, alias); err == nil {
			return fault.Conflict.Errorf("there is a candidate named %s; choose another name", alias)
		}
		if alias == release.Latest {
			if err := draft.Unmoved(seen.Aliases[alias], x.Aliases[alias]); err != nil {
				return err
			}
		}
		if err := tx.SetAlias(ctx, collection, alias, next.Release); err != nil {
			return err
		}
		return tx.Audit(ctx, "alias", collection+"/"+alias, detail)
	})
}

// mayPoint refuses a name that no alias can have, and a release that is yanked.
func mayPoint(x *signing.Index, alias, target string) error {
	if _, moves := x.Aliases[alias]; !moves && alias != release.Latest {
		if err := release.ValidateName("alias", alias); err != nil {
			return err
		}
		if err := nameIsFree(x, alias); err != nil {
			return err
		}
	}
	entry, err := x.Resolve(target)
	if err != nil {
		return err
	}
	if entry.Yank != nil {
		return fault.Conflict.Errorf("%s is yanked, so it cannot be %s; `acervo yank %[1]s --undo` takes that back", entry.Name, alias)
	}
	return nil
}

// judgePromotion holds a release against the one that is latest in x, under
// the thresholds that the collection has today.
func (p *Publisher) judgePromotion(ctx context.Context, x *signing.Index, m *release.Manifest, consent draft.Consent) (none check.Ruling, _ error) {
	if x.Aliases[release.Latest] == "" {
		return none, nil
	}
	current, err := p.Catalog.ReleaseIn(ctx, x, release.Latest)
	if err != nil {
		return none, err
	}
	latest, err := p.published(ctx, current.Manifest)
	if err != nil {
		return none, err
	}
	next, err := p.published(ctx, m)
	if err != nil {
		return none, err
	}
	today, err := p.Catalog.Collection(ctx, m.Collection)
	if err != nil {
		return none, err
	}
	if next.collection, err = m.Definition.WithGate(today.Gate); err != nil {
		return none, err
	}
	return draft.Promote(ctx, next, latest, consent)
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
		yank := &release.Yank{Reason: reason, Time: now()}
		if entry, _ := x.Resolve(r.Release); entry.Yank != nil {
			yank.Time = entry.Yank.Time // only the reason changes
		}
		if err := tx.SetYank(ctx, r, yank); err != nil {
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
