package publisher

import (
	"bytes"
	"context"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// Publish checks a draft whose files have all arrived, and makes it a release or a candidate.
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
		same, err := sameCandidate(ctx, tx, d)
		if err != nil || same != nil { // gc finds the draft, unless it is the candidate's own
			return err
		}
		m := manifestOf(d, ruling)
		if d.Candidate {
			return p.propose(ctx, tx, draftID, m, d.Parent())
		}
		if err := tx.Audit(ctx, "publish", collection+"/"+d.Release, contents(m)); err != nil {
			return err
		}
		return p.addRelease(ctx, tx, draftID, m, d.Parent(), !d.NoLatest)
	})
}

func manifestOf(d *draft.Draft, ruling check.Ruling) *release.Manifest {
	m := &release.Manifest{
		Format: release.FormatVersion, Collection: d.Collection.Name, Release: d.Release, Published: now(), Notes: d.Notes,
		Artifacts: d.Artifacts, Missing: release.Missing(d.Collection, d.Artifacts),
		Findings: ruling.Findings, Waivers: append(ruling.Waivers, d.NamingWaivers()...), Definition: d.Collection,
	}
	if parent := d.Parent(); parent != nil {
		m.Parent = parent.Release
	}
	return m
}

// addRelease records a release in place of its draft, once its own files are stored, and signs the index that lists it.
func (p *Publisher) addRelease(ctx context.Context, tx *catalog.Catalog, draftID string, m, parent *release.Manifest, asLatest bool) error {
	own, err := p.seal(ctx, tx, draftID, m, parent, signing.ReleaseClaim(m.Collection, m.Release))
	if err != nil {
		return err
	}
	if err := tx.AddRelease(ctx, m, own); err != nil {
		return err
	}
	if err := tx.RemoveDraft(ctx, draftID); err != nil {
		return err
	}
	if asLatest {
		if err := tx.SetAlias(ctx, m.Collection, release.Latest, m.Release); err != nil {
			return err
		}
	}
	return p.reindex(ctx, tx, m.Collection)
}

// seal writes the files that acervo adds to a release, signs them under a claim, and stores them.
func (p *Publisher) seal(ctx context.Context, tx *catalog.Catalog, draftID string, m, parent *release.Manifest, claim signing.Claim) (own map[string][]byte, _ error) {
	secret, err := tx.Secret(ctx)
	if err != nil {
		return nil, err
	}
	if own, err = p.ownFiles(m, parent, secret, claim); err != nil {
		return nil, err
	}
	// If the change is cut short, gc must still know these bytes for a draft's.
	var digests []digest.Digest
	for _, data := range own {
		digests = append(digests, digest.Of(data))
	}
	if err := p.Catalog.Drafted(ctx, digests); err != nil {
		return nil, err
	}
	return own, p.storeOwn(ctx, tx, draftID, own)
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

func (p *Publisher) ownFiles(m, parent *release.Manifest, secret signing.Secret, claim signing.Claim) (own map[string][]byte, err error) {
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
	own[release.SignatureFile] = secret.Sign(claim, own[release.SumsFile])
	return own, release.CheckOwnSize(own)
}
