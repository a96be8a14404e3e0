package publisher

import (
	"context"
	"fmt"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// RestoreDraft starts to bring back a release from a mirror's files, and says
// which of its artifacts must be sent. They are received as any draft's are.
func (p *Publisher) RestoreDraft(ctx context.Context, collection string, r api.RestoreDraft) (api.Draft, error) {
	reply := api.Draft{Needed: []api.Upload{}}
	x, ours, err := admit(ctx, p.Catalog, collection, r.IndexFiles)
	if err != nil {
		return reply, err
	}
	reply.Exists = slices.ContainsFunc(ours.Releases, func(e release.Entry) bool { return e.Name == r.Release })
	if reply.Exists {
		return reply, nil
	}
	m, err := verify(x.Index, r.Release, func(path string) ([]byte, error) { return r.Files[path], nil })
	if err != nil {
		return reply, err
	}
	artifacts, _, err := partition(ctx, p.Catalog, x.Index, m.Manifest)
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

// Restore makes a collection's releases, aliases, yanks and withdrawals appear as its
// mirror's index has them, all at once, and entitles the catalog to take the collection's
// mirrors over. Repeated, it changes nothing.
func (p *Publisher) Restore(ctx context.Context, collection string, r api.Restore) (api.Restored, error) {
	var x *signing.Index
	var changed bool
	err := p.Catalog.Change(ctx, func(tx *catalog.Catalog) (err error) {
		if x, _, err = admit(ctx, tx, collection, r.IndexFiles); err != nil {
			return err
		}
		if changed, err = p.restore(ctx, tx, x, r.Drafts); err != nil {
			return err
		}
		if err := tx.SetRestored(ctx, collection); err != nil {
			return err
		}
		return tx.RecheckMirrors(ctx, collection)
	})
	if err != nil {
		return api.Restored{}, err
	}
	restored, err := p.Catalog.Index(ctx, collection)
	if err != nil {
		return api.Restored{}, err
	}
	_, broken := signing.VerifyIndex(collection, x.Key(), restored.Body, restored.Signature)
	reply := api.Restored{Already: !changed, Sequence: restored.Sequence, Key: restored.Key(), PinsHold: broken == nil}
	reply.Forbidden, err = p.forbiddenIn(ctx, restored)
	return reply, err
}

// forbiddenIn lists the files of a collection that break an absolute rule. It goes
// by the inspections that were made as the files arrived, and reads none again.
func (p *Publisher) forbiddenIn(ctx context.Context, x *signing.Index) (forbidden []api.Forbidden, _ error) {
	listed := map[digest.Digest]bool{}
	for _, entry := range x.Releases {
		r, err := p.Catalog.ReleaseIn(ctx, x, entry.Name)
		if err != nil {
			return nil, err
		}
		source, err := p.published(ctx, r.Manifest)
		if err != nil {
			return nil, err
		}
		for batch := range slices.Chunk(source.Artifacts(), check.MaxBatch) {
			inspections, err := source.Inspections(ctx, batch)
			if err != nil {
				return nil, err
			}
			for _, inspection := range inspections {
				if findings := inspection.Forbidding(); len(findings) > 0 && !listed[inspection.Digest] {
					listed[inspection.Digest] = true
					forbidden = append(forbidden, api.Forbidden{Release: entry.Name, Finding: findings[0]})
				}
			}
		}
	}
	return forbidden, nil
}

// restore takes in an index. drafts has an id for each of its releases, or "" for one that the catalog has.
func (p *Publisher) restore(ctx context.Context, tx *catalog.Catalog, x *signing.Index, drafts []string) (changed bool, _ error) {
	in := &intake{Publisher: p, theirs: x, from: "the restored mirror", keys: keysAfterRestore}
	in.read = func(entry release.Entry) (*origin.Signed, error) {
		i := slices.IndexFunc(x.Releases, func(e release.Entry) bool { return e.Name == entry.Name })
		if i >= len(drafts) {
			return nil, fault.Invalid.Errorf("the index lists %d releases, and there are %d drafts", len(x.Releases), len(drafts))
		}
		return p.readDraft(ctx, tx, x.Index, entry.Name, drafts[i])
	}
	changed, err := in.run(ctx, tx)
	if err != nil {
		return false, err
	}
	if len(in.missed) > 0 {
		return false, in.missed[0]
	}
	for _, id := range drafts {
		if err := tx.RemoveDraft(ctx, id); err != nil {
			return false, err
		}
	}
	if changed && len(in.ours.Releases) > 0 { // a catalog that had releases before is an old dump
		return true, in.suspendTokens(ctx)
	}
	return changed, nil
}

// admit reads a mirror's index, and refuses it unless this daemon may go on from it. It also returns the daemon's own.
func admit(ctx context.Context, c *catalog.Catalog, collection string, signed signing.IndexFiles) (theirs, ours *signing.Index, err error) {
	if theirs, err = signing.VerifyIndex(collection, "", signed.Body, signed.Signature); err != nil {
		return nil, nil, err
	}
	if theirs.Collection != collection || len(theirs.Releases) == 0 {
		return nil, nil, fault.Rejected.Errorf("%s lists no release of %.80s", release.IndexFile, collection)
	}
	if ours, err = indexOrEmpty(ctx, c, collection); err != nil {
		return nil, nil, err
	}
	for _, entry := range theirs.Releases {
		if held, _ := ours.Resolve(entry.Name); held.Sums != entry.Sums && nameIsFree(ours, entry.Name) != nil {
			return nil, nil, fault.Conflict.Errorf("this daemon has given the name %s/%s to something other than the mirror's release; restore into an empty daemon", collection, entry.Name)
		}
	}
	_, err = keysAfterRestore(ctx, c, theirs.Index)
	return theirs, ours, err
}

// verify checks a release's own files against the index that lists it.
func verify(x *release.Index, name string, read func(path string) ([]byte, error)) (*origin.Signed, error) {
	entry, err := x.Resolve(name)
	if err != nil {
		return nil, err
	}
	if err := collection.ValidateName("release", name); err != nil {
		return nil, err
	}
	r, err := origin.VerifyEntry(x, entry, read)
	if err != nil {
		return nil, err
	}
	if r.Release != name || r.Collection != x.Collection || r.Definition.Name != x.Collection {
		return nil, fault.Mismatch.Errorf("the manifest of %s/%s is another release's", x.Collection, name)
	}
	return r, nil
}

// keysAfterRestore returns the daemon's keys as they will be once it has restored an index.
func keysAfterRestore(ctx context.Context, c *catalog.Catalog, x *release.Index) ([]release.Key, error) {
	keys, err := c.Keys(ctx)
	if err != nil {
		return nil, err
	}
	switch i := slices.IndexFunc(keys, func(k release.Key) bool { return k.Public == x.Key() }); {
	case i == 0: // the mirror's key was imported, without the keys before it
		return slices.Concat(x.Keys, keys[1:]), nil
	case i > 0:
		return keys, nil
	}
	// The catalog may be a dump from before the key was rotated.
	collections, err := c.Indexed(ctx)
	if err != nil {
		return nil, err
	}
	if len(collections) > 0 && slices.Contains(signing.Successors(x.Keys, keys[len(keys)-1].Public), x.Key()) {
		return x.Keys, nil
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
	ours, err := c.WithdrawalsOf(ctx, digestsOf(m.Artifacts))
	for _, a := range m.Artifacts {
		_, here := ours.Find(a.Digest)
		_, there := x.Withdrawn(a.Digest)
		if here || there {
			withdrawn = append(withdrawn, a)
		} else {
			kept = append(kept, a)
		}
	}
	return kept, withdrawn, err
}

// readDraft returns the release that a draft brings back, if all its bytes have arrived.
func (p *Publisher) readDraft(ctx context.Context, tx *catalog.Catalog, x *release.Index, name, draftID string) (*origin.Signed, error) {
	own, err := p.ownFilesOf(ctx, tx, draftID)
	if err != nil {
		return nil, err
	}
	r, err := verify(x, name, func(path string) ([]byte, error) { return own[path], nil })
	if err != nil {
		return nil, err
	}
	kept, _, err := partition(ctx, tx, x, r.Manifest)
	if err != nil {
		return nil, err
	}
	absent, err := unstored(ctx, tx, kept)
	if err != nil {
		return nil, err
	}
	if len(absent) > 0 {
		return nil, fault.Conflict.Errorf("the daemon does not have the bytes of %s; run the restore again", absent[0].Path)
	}
	return r, nil
}

// ownFilesOf reads back the files that RestoreDraft stored.
func (p *Publisher) ownFilesOf(ctx context.Context, tx *catalog.Catalog, draftID string) (map[string][]byte, error) {
	d, err := p.findDraft(ctx, tx, draftID)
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
