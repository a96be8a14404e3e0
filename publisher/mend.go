package publisher

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// losses returns those of the files whose bytes the store once had, and has
// lost or changed. It marks them damaged, so that they are asked for while a
// client still has them.
func (p *Publisher) losses(ctx context.Context, files []release.Artifact) (lost []release.Artifact, err error) {
	recorded, err := p.Catalog.Recorded(ctx, digestsOf(files))
	if err != nil {
		return nil, err
	}
	var damaged sync.Map // by digest
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for _, ref := range recorded {
		group.Go(func() error {
			file, err := p.Open(ctx, ref)
			if errors.Is(err, ErrDamaged) {
				damaged.Store(ref.Digest, true)
				return p.Catalog.SetDamaged(ctx, ref.Digest)
			}
			if err != nil {
				return err
			}
			return file.Close()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, f := range files {
		if _, ok := damaged.Load(f.Digest); ok {
			lost = append(lost, f)
		}
	}
	return lost, nil
}

// filesOf lists a release's artifacts and the files that acervo added to it.
func filesOf(r *catalog.Release) []release.Artifact {
	return slices.Concat(r.Artifacts, ownFilesIn(r))
}

func ownFilesIn(r *catalog.Release) (files []release.Artifact) {
	for _, path := range r.OwnFiles() {
		files = append(files, release.Artifact{Path: path, Ref: r.Files[path]})
	}
	return files
}

// startMending answers a request for a release that exists. If the store has
// lost some of it, it opens a draft through which the client can send that again.
func (p *Publisher) startMending(ctx context.Context, d *draft.Draft, dryRun bool) (api.Draft, error) {
	r, err := p.Catalog.Release(ctx, d.Collection.Name, d.Release)
	if err != nil {
		return api.Draft{}, err
	}
	lost, err := p.losses(ctx, filesOf(r))
	if err != nil {
		return api.Draft{}, err
	}
	if len(lost) == 0 {
		return api.Draft{Exists: true, Needed: []api.Upload{}}, d.Repeats()
	}

	var id string
	if !dryRun {
		request := draft.Request{Release: r.Release, Restores: r.Definition, Candidate: d.Candidate}
		for _, f := range lost {
			request.Files = append(request.Files, draft.File{Path: f.Path, Ref: f.Ref})
		}
		if id, err = p.addDraft(ctx, r.Collection, request); err != nil {
			return api.Draft{}, err
		}
		if err := p.rewriteOwnFiles(ctx, id, r.Collection); err != nil {
			return api.Draft{}, err
		}
	}
	reply, err := p.needs(ctx, id, lost)
	reply.Exists = true
	return reply, err
}

// finishMending wakes the mirrors that waited for the lost files, and names any that are lost still.
func (p *Publisher) finishMending(ctx context.Context, draftID, collection, name string) error {
	r, err := p.Catalog.Release(ctx, collection, name)
	if errors.Is(err, fault.NotFound) {
		return draft.ErrRestoring
	}
	if err != nil {
		return err
	}
	lost, err := p.losses(ctx, filesOf(r))
	if err != nil {
		return err
	}
	err = p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		for _, service := range p.Services {
			if err := tx.Enqueue(ctx, service.AfterChange(r.Collection)...); err != nil {
				return err
			}
		}
		if err := tx.Audit(ctx, "mend", r.Collection+"/"+r.Release, words.Count(len(lost), "file")+" still lost"); err != nil {
			return err
		}
		return tx.RemoveDraft(ctx, draftID)
	})
	if err != nil || len(lost) == 0 {
		return err
	}
	var paths []string
	for _, f := range lost {
		paths = append(paths, f.Path)
	}
	return fault.Conflict.Errorf("the daemon took what it could use, but has also lost %s of %s (%s); "+
		"publish the rest, or a pulled copy, under the same name", words.Count(len(paths), "file"), r.Release, words.Some(paths))
}

// rewriteOwnFiles puts back the files that acervo added to a collection's
// releases, where they are lost. A store seldom loses those of one release alone.
func (p *Publisher) rewriteOwnFiles(ctx context.Context, draftID, collection string) error {
	x, err := p.Catalog.Index(ctx, collection)
	if errors.Is(err, fault.NotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, entry := range x.Releases {
		r, err := p.Catalog.Release(ctx, collection, entry.Name)
		if err != nil {
			return err
		}
		lost, err := p.losses(ctx, ownFilesIn(r))
		if err != nil {
			return err
		}
		if len(lost) == 0 {
			continue
		}
		own, err := p.ownFilesAgain(ctx, r)
		if err != nil {
			return err
		}
		if err := p.storeOwn(ctx, p.Catalog, draftID, own); err != nil {
			return err
		}
	}
	return nil
}

// ownFilesAgain makes a release's own files from the catalog, and returns those
// that come out as they were. A signature by a retired key does not, nor a
// README that another version of acervo worded; a pulled copy has them.
func (p *Publisher) ownFilesAgain(ctx context.Context, r *catalog.Release) (own map[string][]byte, err error) {
	own = map[string][]byte{}
	if own[release.ManifestFile], err = p.Catalog.ManifestFile(ctx, r); err != nil {
		return nil, err
	}
	var parent *release.Manifest
	if r.Parent != "" {
		found, err := p.Catalog.Release(ctx, r.Collection, r.Parent)
		if err != nil {
			return nil, err
		}
		parent = found.Manifest
	}
	if err := p.addReadme(own, r.Manifest, parent); err != nil {
		return nil, err
	}
	sums := release.Sums{}
	for path, ref := range r.Files {
		if path != release.SumsFile && path != release.SignatureFile {
			sums[path] = ref.Digest
		}
	}
	own[release.SumsFile] = sums.Bytes()
	secret, err := p.Catalog.Secret(ctx)
	if err != nil {
		return nil, err
	}
	own[release.SignatureFile] = secret.Sign(signing.ReleaseClaim(r.Collection, r.Release), own[release.SumsFile])

	maps.DeleteFunc(own, func(path string, data []byte) bool { return digest.RefOf(data) != r.Files[path] })
	return own, nil
}
