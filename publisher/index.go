package publisher

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// reindex signs the next index of each collection, and queues the jobs that follow from it.
func (p *Publisher) reindex(ctx context.Context, tx *catalog.Catalog, collections ...string) error {
	for _, name := range collections {
		if err := p.refuseIfBehind(ctx, tx, name); err != nil {
			return err
		}
		before, err := indexOrEmpty(ctx, tx, name)
		if err != nil {
			return err
		}
		next, err := tx.NextIndex(ctx, name)
		if err != nil {
			return err
		}
		if next.Overrules(before.Index) {
			if err := tx.RecheckMirrors(ctx, name); err != nil {
				return err
			}
		}
		if err := p.signAndShow(ctx, tx, next, changedDecisions(before.Index, next)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Publisher) signAndShow(ctx context.Context, tx *catalog.Catalog, x *release.Index, decisions []string) error {
	signed, err := sign(ctx, tx, x, decisions)
	if err != nil {
		return err
	}
	return p.show(ctx, tx, signed)
}

// sign adds an index to the catalog's history, with the decisions that it changes.
func sign(ctx context.Context, tx *catalog.Catalog, x *release.Index, decisions []string) (*signing.Index, error) {
	secret, err := tx.Secret(ctx)
	if err != nil {
		return nil, err
	}
	x.Updated = now()
	body, err := indented(x)
	if err != nil {
		return nil, err
	}
	files := signing.IndexFiles{Body: body, Signature: secret.Sign(signing.IndexClaim(x.Collection), body)}
	signed := &signing.Index{Index: x, IndexFiles: files}
	return signed, tx.RecordSigned(ctx, signed, decisions)
}

// show makes an index the one that is served, kept in the store and sent to the mirrors.
func (p *Publisher) show(ctx context.Context, tx *catalog.Catalog, x *signing.Index) error {
	if err := tx.PutIndex(ctx, x); err != nil {
		return err
	}
	for _, service := range p.Services {
		if err := tx.Enqueue(ctx, service.AfterChange(x.Collection)...); err != nil {
			return err
		}
	}
	// Only after the commit, or the store would know of a change that never happened.
	tx.AfterCommit(func() { _ = p.reconcileIndex(context.WithoutCancel(ctx), x.Collection) }) // a chore tries again, and reports
	return nil
}

// SignPart signs an index for a mirror that holds only some releases, so that no
// yank or withdrawal waits for the rest. It returns nil if that would add nothing
// to the index that the mirror shows, which may be nil.
func (p *Publisher) SignPart(ctx context.Context, collection string, holds func(release string) bool, shown *signing.Index) (signed *signing.Index, _ error) {
	err := p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		part, err := tx.NextIndex(ctx, collection)
		if err != nil {
			return err
		}
		promoted, err := tx.Promoted(ctx, collection)
		if err != nil {
			return err
		}
		restrict(part, holds, promoted, shown)
		unchanged := shown != nil && sameContent(part, shown.Index)
		if len(part.Releases) == 0 || unchanged {
			return nil
		}
		if signed, err = sign(ctx, tx, part, nil); err != nil {
			return err
		}
		// Readers believe the highest number, so the whole index must stay ahead of its part.
		return p.reindex(ctx, tx, collection)
	})
	return signed, err
}

// restrict cuts an index down to the releases that a mirror holds. If latest points at another, it moves
// back to one that was latest before. Any other such alias stays where the mirror already shows it.
func restrict(x *release.Index, holds func(release string) bool, promoted []string, shown *signing.Index) {
	x.Releases = slices.DeleteFunc(x.Releases, func(e release.Entry) bool { return !holds(e.Name) })
	advisable := func(name string) bool {
		return slices.ContainsFunc(x.Releases, func(e release.Entry) bool { return e.Name == name && e.Yank == nil })
	}
	for alias, target := range maps.Clone(x.Aliases) {
		if holds(target) {
			continue
		}
		var earlier []string
		if alias == release.Latest {
			earlier = promoted
		} else if shown != nil {
			earlier = []string{shown.Aliases[alias]}
		}
		delete(x.Aliases, alias)
		if i := slices.IndexFunc(earlier, advisable); i >= 0 {
			x.Aliases[alias] = earlier[i]
		}
	}
}

func indented(v any) ([]byte, error) {
	data, err := json.MarshalIndent(v, "", "  ")
	return append(data, '\n'), err
}
