package publisher

import (
	"context"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// applyPrivacy lets a definition make a collection private before its first release, and change its privacy in no other way.
func applyPrivacy(ctx context.Context, tx *catalog.Catalog, c *collection.Collection) error {
	private, err := tx.Private(ctx, c.Name)
	if err != nil || private == c.Private {
		return err
	}
	if private {
		return fault.Conflict.Errorf("%s is private, and this definition does not say `private: true`; "+
			"add that line, or first run `acervo collection make-public %[1]s`", c.Name)
	}
	x, err := indexOrEmpty(ctx, tx, c.Name)
	if err != nil {
		return err
	}
	if len(x.Releases) > 0 {
		return fault.Conflict.Errorf("%s has public releases, which anyone may have copied, so it cannot be made private; "+
			"remove `private: true`, or give the collection another name", c.Name)
	}
	return tx.SetPrivate(ctx, c.Name)
}

// WouldExpose lists the releases that MakePublic would show to everyone.
func (p *Publisher) WouldExpose(ctx context.Context, name string) ([]release.Entry, error) {
	return privateReleases(ctx, p.Catalog, name)
}

func privateReleases(ctx context.Context, c *catalog.Catalog, name string) ([]release.Entry, error) {
	definition, err := c.Collection(ctx, name)
	if err != nil {
		return nil, err
	}
	if !definition.Private {
		return nil, fault.Conflict.Errorf("%s is public already", name)
	}
	x, err := indexOrEmpty(ctx, c, name)
	if err != nil {
		return nil, err
	}
	return append([]release.Entry{}, x.Releases...), nil
}

// MakePublic makes a private collection public for good, if its releases are still those that were agreed to.
func (p *Publisher) MakePublic(ctx context.Context, name string, agreed []string) error {
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		releases, err := privateReleases(ctx, tx, name)
		if err != nil {
			return err
		}
		for _, entry := range releases {
			if !slices.Contains(agreed, entry.Name) {
				return fault.Conflict.Errorf("%s also has the release %s, so it stays private; run this again to see all that would be public", name, entry.Name)
			}
		}
		if err := tx.SetPublic(ctx, name); err != nil {
			return err
		}
		if err := tx.Audit(ctx, "make public", name, words.Count(len(releases), "release")); err != nil {
			return err
		}
		if len(releases) == 0 {
			return nil
		}
		return p.reindex(ctx, tx, name)
	})
}

// takePrivacy makes a collection that has no release here private if their index is.
// No index makes one public: it may be of another collection that had the name.
func (in *intake) takePrivacy(ctx context.Context) error {
	if in.ours.Private && !in.theirs.Private {
		in.Log.Warn("an index says that a private collection is public; it stays private until `acervo collection make-public`",
			"collection", in.theirs.Collection, "from", in.from)
	}
	if !in.theirs.Private || len(in.ours.Releases) > 0 {
		return nil
	}
	in.ours.Private = true
	return in.tx.SetPrivate(ctx, in.theirs.Collection)
}
