package publisher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// sequenceLeap is added to a restored index's number. The mirror may have missed
// the lost daemon's last changes, and readers believe no index older than one they have seen.
const sequenceLeap = 1000

// RestoreDraft starts to bring back a release from a mirror's files, and says
// which of its artifacts must be sent. They are received as any draft's are.
func (p *Publisher) RestoreDraft(ctx context.Context, collection string, r api.RestoreDraft) (api.Draft, error) {
	reply := api.Draft{Needed: []api.Upload{}}
	x, exists, err := admit(ctx, p.Catalog, collection, r.IndexFiles)
	if reply.Exists = exists; err != nil || exists {
		return reply, err
	}
	m, err := verify(x, r.Release, r.Files)
	if err != nil {
		return reply, err
	}
	artifacts, _, err := partition(ctx, p.Catalog, x, m.Manifest)
	if err != nil {
		return reply, err
	}
	request := draft.Request{Release: m.Release, Restores: m.Definition}
	for _, a := range artifacts {
		request.Files = append(request.Files, draft.File{Path: a.Path, Ref: a.Ref})
	}
	for path, data := range m.Own {
		request.Files = append(request.Files, draft.File{Path: path, Ref: digest.RefOf(data)})
	}
	if reply, err = p.open(ctx, collection, request, artifacts); err != nil {
		return reply, err
	}
	return reply, p.storeOwn(ctx, p.Catalog, reply.ID, m.Own)
}

// Restore makes a collection's releases, aliases, yanks and withdrawals appear
// as its mirror's index has them, all at once. Repeated, it changes nothing.
func (p *Publisher) Restore(ctx context.Context, collection string, r api.Restore) (api.Restored, error) {
	var x *release.Index
	err := p.Catalog.Change(ctx, func(tx *catalog.Catalog) (err error) {
		var exists bool
		if x, exists, err = admit(ctx, tx, collection, r.IndexFiles); err != nil || exists {
			return err
		}
		if len(r.Drafts) != len(x.Releases) {
			return fault.Invalid.Errorf("the index lists %d releases, and there are %d drafts", len(x.Releases), len(r.Drafts))
		}
		return p.restore(ctx, tx, x, r)
	})
	if err != nil {
		return api.Restored{}, err
	}
	restored, err := p.Catalog.Index(ctx, collection)
	if err != nil {
		return api.Restored{}, err
	}
	_, broken := signing.VerifyIndex(collection, x.Key(), restored.Body, restored.Signature)
	return api.Restored{Sequence: restored.Sequence, Key: restored.Key(), PinsHold: broken == nil}, p.FinishWithdrawals(ctx)
}

// admit reads a mirror's index, and refuses it unless this daemon may go on from
// it. If the daemon has all its releases already, it says so.
func admit(ctx context.Context, c *catalog.Catalog, collection string, signed signing.IndexFiles) (x *release.Index, exists bool, err error) {
	verified, err := signing.VerifyIndex(collection, "", signed.Body, signed.Signature)
	if err != nil {
		return nil, false, err
	}
	x = verified.Index
	if x.Collection != collection || len(x.Releases) == 0 {
		return nil, false, fault.Rejected.Errorf("%s lists no release of %.80s", release.IndexFile, collection)
	}
	current, err := c.Index(ctx, collection)
	if err == nil {
		for _, entry := range x.Releases {
			if held, _ := current.Resolve(entry.Name); held.Sums != entry.Sums {
				return nil, false, fault.Conflict.Errorf("this daemon already has releases of %s, and the mirror's %s is not among them; restore into an empty daemon", collection, entry.Name)
			}
		}
		return x, true, nil
	}
	if !errors.Is(err, fault.NotFound) {
		return nil, false, err
	}
	_, err = keysAfter(ctx, c, x)
	return x, false, err
}

// verify checks a release's own files against the index that lists it.
func verify(x *release.Index, name string, own map[string][]byte) (*origin.Release, error) {
	entry, err := x.Resolve(name)
	if err := cmp.Or(err, release.ValidateName("release", name)); err != nil {
		return nil, err
	}
	r, err := origin.VerifyEntry(x, entry, func(path string) ([]byte, error) { return own[path], nil })
	if err == nil && (r.Release != name || r.Collection != x.Collection || r.Definition.Name != x.Collection) {
		err = fault.Mismatch.Errorf("the manifest of %s/%s is another release's", x.Collection, name)
	}
	return r, err
}

// keysAfter returns the daemon's keys as they will be once it has restored an index.
func keysAfter(ctx context.Context, c *catalog.Catalog, x *release.Index) ([]release.Key, error) {
	keys, err := c.Keys(ctx)
	if err != nil {
		return nil, err
	}
	switch i := slices.IndexFunc(keys, func(k release.Key) bool { return k.Public == x.Key() }); {
	case i == 0: // imported, without the keys before it
		return slices.Concat(x.Keys, keys[1:]), nil
	case i > 0:
		return keys, nil
	}
	// A key that people trust must not vouch for whatever a mirror holds.
	inUse, err := c.KeyInUse(ctx)
	if err == nil && inUse {
		err = fault.Conflict.Errorf("the mirror's index is signed by %s, and this daemon's key is %s, so the mirror is forged or the key is the wrong one; "+
			"`acervo key import` the right signing.key, or restore into a new daemon with no key imported", x.Key(), keys[len(keys)-1].Public)
	}
	return slices.Concat(x.Keys, keys), err
}

// partition tells the artifacts to restore from those that the index or this daemon has withdrawn.
func partition(ctx context.Context, c *catalog.Catalog, x *release.Index, m *release.Manifest) (kept, withdrawn []release.Artifact, err error) {
	withdrawals, err := c.Withdrawals(ctx)
	all := release.Index{Withdrawals: append(withdrawals, x.Withdrawals...)}
	for _, a := range m.Artifacts {
		if _, gone := all.Withdrawn(a.Digest); gone {
			withdrawn = append(withdrawn, a)
		} else {
			kept = append(kept, a)
		}
	}
	return kept, withdrawn, err
}

func (p *Publisher) restore(ctx context.Context, tx *catalog.Catalog, x *release.Index, r api.Restore) error {
	keys, err := keysAfter(ctx, tx, x)
	if err != nil {
		return err
	}
	secret, err := tx.Secret(ctx)
	if err != nil {
		return err
	}
	if err := tx.SetKeys(ctx, keys, secret); err != nil {
		return err
	}

	var m *release.Manifest
	parents := map[string]string{}
	for i, entry := range x.Releases {
		if m, err = p.restoreRelease(ctx, tx, x, entry, r.Drafts[i]); err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
		parents[m.Release] = m.Parent
	}
	if current, err := tx.Collection(ctx, x.Collection); err != nil || !reflect.DeepEqual(current, m.Definition) {
		if err := tx.PutCollection(ctx, m.Definition); err != nil {
			return err
		}
	}
	if err := restoreAliases(ctx, tx, x, parents); err != nil {
		return err
	}
	for _, w := range x.Withdrawals {
		if err := tx.AddWithdrawal(ctx, w); err != nil {
			return err
		}
	}

	if err := tx.Audit(ctx, "restore", x.Collection, fmt.Sprintf("%d releases, from the index numbered %d", len(x.Releases), x.Sequence)); err != nil {
		return err
	}
	leapt := *x
	leapt.Sequence += sequenceLeap
	if err := tx.PutIndex(ctx, &signing.Index{Index: &leapt, IndexFiles: r.IndexFiles}); err != nil {
		return err
	}
	// Keys and withdrawals are shared, so other collections' indexes may change too.
	collections, err := tx.Indexed(ctx)
	if err != nil {
		return err
	}
	return p.reindex(ctx, tx, collections...)
}

func (p *Publisher) restoreRelease(ctx context.Context, tx *catalog.Catalog, x *release.Index, entry release.Entry, draftID string) (*release.Manifest, error) {
	own, err := p.ownFilesOf(ctx, tx, draftID)
	if err != nil {
		return nil, err
	}
	m, err := verify(x, entry.Name, own)
	if err != nil {
		return nil, err
	}
	kept, withdrawn, err := partition(ctx, tx, x, m.Manifest)
	if err != nil {
		return nil, err
	}
	if absent, err := unstored(ctx, tx, kept); err != nil {
		return nil, err
	} else if len(absent) > 0 {
		return nil, fault.Conflict.Errorf("the daemon does not have the bytes of %s; run the restore again", absent[0].Path)
	}
	for _, a := range withdrawn {
		if err := tx.AddErasedBlob(ctx, a.Ref); err != nil {
			return nil, err
		}
	}
	if err := tx.AddRelease(ctx, m.Manifest, own); err != nil {
		return nil, err
	}
	added, err := tx.Release(ctx, m.Collection, m.Release)
	if err != nil {
		return nil, err
	}
	if err := tx.SetYank(ctx, added, entry.Yank); err != nil {
		return nil, err
	}
	return m.Manifest, tx.RemoveDraft(ctx, draftID)
}

// ownFilesOf reads back the files that RestoreDraft stored.
func (p *Publisher) ownFilesOf(ctx context.Context, tx *catalog.Catalog, draftID string) (map[string][]byte, error) {
	d, err := tx.Draft(ctx, draftID)
	if err != nil {
		return nil, err
	}
	own := map[string][]byte{}
	for _, f := range d.Files {
		if !slices.Contains(release.OwnFiles, f.Path) {
			continue
		}
		if own[f.Path], err = origin.ReadAll(p.Store.Open(ctx, f.Digest)); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	return own, nil
}

// restoreAliases also gives a later yank somewhere to move latest back to. No
// index records what was latest before, so its line of parents stands for that.
func restoreAliases(ctx context.Context, tx *catalog.Catalog, x *release.Index, parents map[string]string) error {
	var line []string
	for name := x.Aliases[release.Latest]; name != "" && !slices.Contains(line, name); name = parents[name] {
		line = append(line, name)
	}
	for _, name := range slices.Backward(line) {
		if err := tx.SetAlias(ctx, x.Collection, release.Latest, name); err != nil {
			return err
		}
	}
	for _, alias := range slices.Sorted(maps.Keys(x.Aliases)) {
		if err := tx.SetAlias(ctx, x.Collection, alias, x.Aliases[alias]); err != nil {
			return err
		}
	}
	return nil
}
