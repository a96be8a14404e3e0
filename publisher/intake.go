package publisher

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// An intake brings into the catalog what a signed index knows and it does not,
// inside one Change. The index is the store's or a mirror's, or was sent by `restore`.
type intake struct {
	*Publisher
	tx     *catalog.Catalog
	theirs *signing.Index
	from   string // for the audit log
	// keys returns the catalog's keys as they are to be, or says why the index is not to be believed.
	keys func(context.Context, *catalog.Catalog, *release.Index) ([]release.Key, error)
	// read returns the own files of a release that the catalog lacks.
	read func(release.Entry) (*origin.Signed, error)

	ours    *release.Index           // what the catalog said before
	shared  map[string]release.Entry // those of their releases that the catalog has, or has gained
	parents map[string]string        // of the releases that it has gained
	missed  []error                  // why it has not gained the others
}

// TakeIn brings in what a mirror's index knows and the catalog does not. Since the
// catalog is then an old backup, and mirrors know nothing of tokens, it suspends them.
// If a release cannot be read or its name is taken, the rest is still taken in.
func (p *Publisher) TakeIn(ctx context.Context, x *signing.Index, mirror string, read func(release, path string) ([]byte, error)) error {
	news, err := isNews(ctx, p.Catalog, x)
	if err != nil || !news {
		return err
	}
	in := &intake{Publisher: p, theirs: x, from: "the mirror " + mirror, keys: keysIfEndorsed}
	in.read = func(entry release.Entry) (*origin.Signed, error) {
		return verify(x.Index, entry.Name, func(path string) ([]byte, error) { return read(entry.Name, path) })
	}
	err = p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		changed, err := in.run(ctx, tx)
		if err != nil || !changed {
			return err
		}
		return in.suspendTokens(ctx)
	})
	if err != nil {
		return err
	}
	return errors.Join(in.missed...)
}

// isNews reports whether an index has anything that the catalog lacks.
func isNews(ctx context.Context, c *catalog.Catalog, x *signing.Index) (bool, error) {
	known, err := c.Knows(ctx, x)
	if err != nil {
		return false, err
	}
	if !known {
		return true, nil
	}
	// Knows goes by the number alone for an index older than the catalog's history, so compare the contents too.
	ours, err := indexOrEmpty(ctx, c, x.Collection)
	if err != nil {
		return false, err
	}
	return ours.Lacks(x.Index) != "", nil
}

func indexOrEmpty(ctx context.Context, c *catalog.Catalog, collection string) (*signing.Index, error) {
	x, err := c.Index(ctx, collection)
	if errors.Is(err, fault.NotFound) {
		return &signing.Index{Index: &release.Index{Collection: collection}}, nil
	}
	return x, err
}

func (in *intake) run(ctx context.Context, tx *catalog.Catalog) (changed bool, err error) {
	news, err := isNews(ctx, tx, in.theirs)
	if err != nil || !news {
		return false, err
	}
	in.tx = tx
	tx.ForgetReleases()
	if in.ours, err = tx.NextIndex(ctx, in.theirs.Collection); err != nil {
		return false, err
	}
	for _, step := range []func(context.Context) error{in.takeKeys, in.takePrivacy, in.takeWithdrawals, in.takeReleases, in.takeDecisions} {
		if err := step(ctx); err != nil {
			return false, err
		}
	}
	if err := tx.RecordTaken(ctx, in.theirs, len(in.missed) == 0); err != nil {
		return false, err
	}
	if len(in.missed) > 0 {
		// This index is offered again until its releases can be read. Sign nothing for a round that gained nothing.
		after, err := tx.NextIndex(ctx, in.theirs.Collection)
		if err != nil || sameContent(in.ours, after) {
			return false, err
		}
	}
	return true, in.finish(ctx)
}

func (in *intake) takeKeys(ctx context.Context) error {
	keys, err := in.keys(ctx, in.tx, in.theirs.Index)
	if err != nil {
		return err
	}
	secrets := signing.Saved(string(in.Data))
	current, err := in.tx.Secret(ctx)
	if err == nil {
		secrets = append(secrets, current)
	} else if !errors.Is(err, catalog.ErrNoSecret) {
		return err
	}
	return in.tx.SetKeys(ctx, keys, secrets...)
}

func (in *intake) takeWithdrawals(ctx context.Context) error {
	if err := in.tx.AddWithdrawals(ctx, in.theirs.Withdrawals...); err != nil {
		return err
	}
	return in.tx.RemoveWithdrawnStudies(ctx)
}

func (in *intake) takeReleases(ctx context.Context) error {
	in.shared, in.parents = map[string]release.Entry{}, map[string]string{}
	held := map[digest.Digest]bool{}
	var newest time.Time
	for _, entry := range in.ours.Releases {
		held[entry.Sums] = true
		if entry.Published.After(newest) {
			newest = entry.Published
		}
	}
	var definition *collection.Collection
	for _, entry := range in.theirs.Releases {
		if held[entry.Sums] {
			in.shared[entry.Name] = entry
			continue
		}
		r, err := in.admit(entry)
		if err != nil {
			in.missed = append(in.missed, fmt.Errorf("%s: %w", entry.Name, err))
			continue
		}
		if err := in.addRelease(ctx, r); err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
		in.shared[entry.Name], in.parents[entry.Name] = entry, r.Parent
		if !entry.Published.Before(newest) {
			definition = r.Definition
		}
	}
	if definition == nil {
		return nil
	}
	if current, err := in.tx.Collection(ctx, definition.Name); err == nil && reflect.DeepEqual(current, definition) {
		return nil
	}
	return in.tx.PutCollection(ctx, definition)
}

func (in *intake) admit(entry release.Entry) (*origin.Signed, error) {
	if nameIsFree(&signing.Index{Index: in.ours}, entry.Name) != nil {
		return nil, fault.Conflict.Errorf("%s has a release of that name, and this daemon has since given the name to something else; "+
			"pull that release if you need it, and give the mirror another place", in.from)
	}
	if in.theirs.Private && !in.ours.Private {
		return nil, fault.Conflict.Errorf("it is private in %s, and this daemon's collection of that name is public; restore it into an empty daemon", in.from)
	}
	return in.read(entry)
}

// addRelease records a release before its artifacts' bytes are read, so that no
// withdrawal waits for them. The syncer then looks for the bytes.
func (in *intake) addRelease(ctx context.Context, r *origin.Signed) error {
	kept, withdrawn, err := partition(ctx, in.tx, in.theirs.Index, r.Manifest)
	if err != nil {
		return err
	}
	for _, a := range withdrawn {
		if err := in.tx.AddErasedBlob(ctx, a.Ref); err != nil {
			return err
		}
	}
	var refs []digest.Ref
	for _, a := range kept {
		refs = append(refs, a.Ref)
	}
	for _, data := range r.Own {
		refs = append(refs, digest.RefOf(data))
	}
	if err := in.tx.ExpectBlobs(ctx, refs); err != nil {
		return err
	}
	return in.tx.AddRelease(ctx, r.Manifest, r.Own)
}

// takeDecisions keeps what was decided here after their index was signed, as when
// a restored catalog was used while a mirror was down. In all else their index is later, and wins.
func (in *intake) takeDecisions(ctx context.Context) error {
	collection := in.theirs.Collection
	past, err := in.tx.Knows(ctx, in.theirs)
	if err != nil {
		return err
	}
	later, err := in.tx.DecidedSince(ctx, collection, in.theirs.Updated)
	if err != nil {
		return err
	}
	for _, kind := range decisionKinds {
		for _, subject := range kind.differing(in.ours, in.theirs.Index) {
			if slices.Contains(later, kind.label(subject)) {
				continue
			}
			// An index of the past has news only of the releases that were missing until now.
			if past && !kind.concerns(in.theirs.Index, subject, in.parents) {
				continue
			}
			if err := kind.take(in, ctx, subject); err != nil {
				return err
			}
		}
	}

	// One side may have yanked what the other made latest.
	merged, err := in.tx.NextIndex(ctx, collection)
	if err != nil {
		return err
	}
	if latest, _ := merged.Resolve(release.Latest); latest.Yank != nil {
		return moveLatestBack(ctx, in.tx, collection)
	}
	return nil
}

func (in *intake) finish(ctx context.Context) error {
	collection := in.theirs.Collection
	detail := fmt.Sprintf("%d releases, from the index numbered %d in %s", len(in.parents), in.theirs.Sequence, in.from)
	if err := in.tx.Audit(ctx, "restore", collection, detail); err != nil {
		return err
	}
	in.tx.AfterCommit(func() {
		in.Log.Warn("took in history that the catalog lacked", "collection", collection, "releases", len(in.parents), "from", in.from)
		in.FinishWithdrawals(ctx)
		if err := in.SaveKey(ctx); err != nil {
			in.Log.Error("saving the signing key", "error", err)
		}
	})
	if err := in.tx.RecheckMirrors(ctx, collection); err != nil {
		return err
	}

	_, err := in.tx.Secret(ctx)
	if errors.Is(err, catalog.ErrNoSecret) {
		return in.showUnchanged(ctx)
	}
	if err != nil {
		return err
	}
	// Keys and withdrawals are shared, so other collections' indexes may change too.
	collections, err := in.tx.Indexed(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(collections, collection) {
		collections = append(collections, collection)
	}
	for _, name := range collections {
		next, err := in.tx.NextIndex(ctx, name)
		if err != nil {
			return err
		}
		if err := in.signAndShow(ctx, in.tx, next, nil); err != nil {
			return err
		}
	}
	return nil
}

// showUnchanged serves their index as it is, for want of the key to sign another.
func (in *intake) showUnchanged(ctx context.Context) error {
	if in.theirs.Private != in.ours.Private {
		return catalog.ErrNoSecret
	}
	current, err := indexOrEmpty(ctx, in.tx, in.theirs.Collection)
	if err != nil {
		return err
	}
	if len(current.Keys) >= len(in.theirs.Keys) && current.Updated.After(in.theirs.Updated) {
		return nil
	}
	return in.show(ctx, in.tx, in.theirs)
}

// suspendTokens suspends the tokens that the lost catalog may have revoked: those made before their index was signed.
func (in *intake) suspendTokens(ctx context.Context) error {
	names, err := in.tx.SuspendTokens(ctx, in.theirs.Updated.Add(time.Second), in.Data.Token())
	if err != nil || len(names) == 0 {
		return err
	}
	in.Log.Warn("suspended the tokens that may have been revoked since this catalog was backed up", "tokens", names)
	return in.tx.Audit(ctx, "suspend tokens", strings.Join(names, ", "), "the catalog was behind "+in.from)
}

// keysIfEndorsed believes an index that the current key signed, or a key that
// follows from it. Whoever stole a retired key must not be able to rewrite history.
func keysIfEndorsed(ctx context.Context, c *catalog.Catalog, x *release.Index) ([]release.Key, error) {
	ours, err := c.Keys(ctx)
	if err != nil {
		return nil, err
	}
	current := ours[len(ours)-1].Public
	if x.Key() == current {
		return ours, nil
	}
	collections, err := c.Indexed(ctx)
	if err != nil {
		return nil, err
	}
	// A key that has signed nothing is replaced with no endorsement.
	if len(collections) == 0 || slices.Contains(signing.Successors(x.Keys, current), x.Key()) {
		return x.Keys, nil
	}
	return nil, fault.Conflict.Errorf("its index is not in this catalog's history, and is signed by %s, which is retired or does not follow from this daemon's key; "+
		"if the index is yours, take it in with `acervo restore`", x.Key())
}
