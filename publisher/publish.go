package publisher

import (
	"bytes"
	"context"
	"fmt"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// Publish checks a draft whose files have all arrived, and makes it a release.
// If it was opened to mend a release, that ends here. It returns the names of the collection and the release.
func (p *Publisher) Publish(ctx context.Context, draftID string) (collection, name string, err error) {
	d, err := p.findDraft(ctx, p.Catalog, draftID)
	if err != nil {
		return "", "", err
	}
	if d.Restores != nil {
		return d.Collection, d.Release, p.finishMending(ctx, draftID, d.Collection, d.Release)
	}
	return d.Collection, d.Release, p.publish(ctx, draftID, d.Collection, d.Request)
}

func (p *Publisher) publish(ctx context.Context, draftID, collection string, request draft.Request) error {
	d, err := plan(ctx, p.Catalog, collection, request)
	if err != nil {
		return err
	}
	if d.Existing != nil {
		return d.Repeats()
	}
	absent, err := unstored(ctx, p.Catalog, d.Artifacts)
	if err != nil {
		return err
	}
	if len(absent) > 0 {
		return fault.Conflict.Errorf("the daemon does not have the bytes of %s; put the file in the folder and publish again", absent[0].Path)
	}
	var parent check.Source
	if d.Parent() != nil {
		if parent, err = p.published(ctx, d.Parent()); err != nil {
			return err
		}
	}
	ruling, err := d.Judge(ctx, p.Source(d.Collection, d.Artifacts), parent)
	if err != nil {
		return err
	}
	if err := draft.Refuse(ruling.Findings); err != nil {
		return err
	}

	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		// While the checks ran, another publish may have taken the name or moved latest.
		current, err := plan(ctx, tx, collection, d.Request)
		if err != nil {
			return err
		}
		if current.Existing != nil {
			return current.Repeats()
		}
		if err := p.addRelease(ctx, tx, draftID, manifestOf(d, ruling), d.Parent()); err != nil {
			return err
		}
		if !d.NoLatest {
			if err := tx.SetAlias(ctx, collection, release.Latest, d.Release); err != nil {
				return err
			}
		}
		detail := fmt.Sprintf("%d artifacts, %d waivers", len(d.Artifacts), len(ruling.Waivers))
		if err := tx.Audit(ctx, "publish", collection+"/"+d.Release, detail); err != nil {
			return err
		}
		return p.reindex(ctx, tx, collection)
	})
}

func manifestOf(d *draft.Draft, ruling check.Ruling) *release.Manifest {
	m := &release.Manifest{
		Format: release.FormatVersion, Collection: d.Collection.Name, Release: d.Release, Published: now(),
		Artifacts: d.Artifacts, Missing: release.Missing(d.Collection, d.Artifacts),
		Findings: ruling.Findings, Waivers: append(ruling.Waivers, d.NamingWaivers()...), Definition: d.Collection,
	}
	if parent := d.Parent(); parent != nil {
		m.Parent = parent.Release
	}
	return m
}

// addRelease writes and signs the release's own files, stores them, and only
// then records the release in place of its draft.
func (p *Publisher) addRelease(ctx context.Context, tx *catalog.Catalog, draftID string, m, parent *release.Manifest) error {
	secret, err := tx.Secret(ctx)
	if err != nil {
		return err
	}
	own, err := p.ownFiles(m, parent, secret)
	if err != nil {
		return err
	}
	// If the change is cut short, gc must still know these bytes for a draft's.
	var digests []digest.Digest
	for _, data := range own {
		digests = append(digests, digest.Of(data))
	}
	if err := p.Catalog.Drafted(ctx, digests); err != nil {
		return err
	}
	if err := p.storeOwn(ctx, tx, draftID, own); err != nil {
		return err
	}
	if err := tx.AddRelease(ctx, m, own); err != nil {
		return err
	}
	return tx.RemoveDraft(ctx, draftID)
}

func (p *Publisher) storeOwn(ctx context.Context, tx *catalog.Catalog, draftID string, own map[string][]byte) error {
	for _, data := range own {
		ref := digest.RefOf(data)
		if err := tx.Reserve(ctx, draftID, []digest.Digest{ref.Digest}); err != nil {
			return err
		}
		sums, err := p.Store.Put(ctx, ref, 0, bytes.NewReader(data))
		if err != nil {
			return err
		}
		if err := tx.AddBlob(ctx, draftID, ref.Digest, sums); err != nil {
			return err
		}
	}
	return nil
}

// addReadme writes a README for a release whose maintainer gave none.
func (p *Publisher) addReadme(own map[string][]byte, m, parent *release.Manifest) (err error) {
	if m.GeneratesReadme() {
		own[release.ReadmeFile], err = p.Readme(m, parent)
	}
	return err
}

func (p *Publisher) ownFiles(m, parent *release.Manifest, secret signing.Secret) (own map[string][]byte, err error) {
	own = map[string][]byte{}
	if own[release.ManifestFile], err = indented(m); err != nil {
		return nil, err
	}
	if err := p.addReadme(own, m, parent); err != nil {
		return nil, err
	}
	sums := release.Sums{}
	for path, data := range own {
		sums[path] = digest.Of(data)
	}
	for _, a := range m.Artifacts {
		sums[a.Path] = a.Digest
	}
	own[release.SumsFile] = sums.Bytes()
	own[release.SignatureFile] = secret.Sign(signing.ReleaseClaim(m.Collection, m.Release), own[release.SumsFile])
	return own, release.CheckOwnSize(own)
}
