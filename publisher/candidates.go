package publisher

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check/draft"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// sameCandidate returns the candidate that a draft repeats, or nil. It refuses any other draft of a candidate's name.
func sameCandidate(ctx context.Context, c *catalog.Catalog, d *draft.Draft) (*catalog.Candidate, error) {
	held, err := c.Candidate(ctx, d.Collection.Name, d.Release)
	if errors.Is(err, fault.NotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	name := held.Manifest.Release
	if !d.Candidate {
		return nil, fault.Conflict.Errorf("there is a candidate named %s; `acervo approve %[1]s` publishes it, and `acervo discard %[1]s` frees the name", name)
	}
	sameFile := func(a, b release.Artifact) bool { return a.Path == b.Path && a.Ref == b.Ref }
	otherNotes := d.Notes != "" && d.Notes != held.Notes
	if name != d.Release || otherNotes || !slices.EqualFunc(held.Artifacts, d.Artifacts, sameFile) {
		return nil, fault.Conflict.Errorf("the candidate %s has other content, and may be under review; choose another name, or `acervo discard %[1]s` first", name)
	}
	return held, nil
}

// propose keeps a draft that has passed as a candidate. It signs no index and queues no job.
func (p *Publisher) propose(ctx context.Context, tx *catalog.Catalog, draftID string, m, parent *release.Manifest) error {
	own, err := p.seal(ctx, tx, draftID, m, parent, signing.CandidateClaim(m.Collection, m.Release))
	if err != nil {
		return err
	}
	if err := tx.AddCandidate(ctx, draftID, m, own); err != nil {
		return err
	}
	return tx.Audit(ctx, "propose", m.Collection+"/"+m.Release, contents(m))
}

// SignCandidates signs an index that lists candidates, under a claim with which it can never pass for the collection's own.
func (p *Publisher) SignCandidates(ctx context.Context, x *release.Index) (signing.IndexFiles, error) {
	secret, err := p.Catalog.Secret(ctx)
	if err != nil {
		return signing.IndexFiles{}, err
	}
	body, err := indented(x)
	if err != nil {
		return signing.IndexFiles{}, err
	}
	return signing.IndexFiles{Body: body, Signature: secret.Sign(signing.CandidatesClaim(x.Collection), body)}, nil
}

// findCandidate wants the very name, and says so if that is a release's.
func findCandidate(ctx context.Context, c *catalog.Catalog, collection, name string) (*catalog.Candidate, error) {
	if _, err := c.Release(ctx, collection, name); err == nil {
		return nil, fault.Conflict.Errorf("%s is no candidate: it is published already, and `acervo yank` advises against a release", name)
	}
	candidate, err := c.Candidate(ctx, collection, name)
	if err == nil && candidate.Manifest.Release != name {
		return nil, fault.NotFound.Errorf("the candidate is named %s, in that letter case", candidate.Manifest.Release)
	}
	return candidate, err
}

// Discard frees a candidate's name, and leaves its bytes to gc.
func (p *Publisher) Discard(ctx context.Context, collection, name string) error {
	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		candidate, err := findCandidate(ctx, tx, collection, name)
		if err != nil {
			return err
		}
		// A publication may have opened several drafts, and each keeps some of the bytes from gc.
		if err := tx.RemoveDraftsOf(ctx, collection, name); err != nil {
			return err
		}
		return tx.Audit(ctx, "discard", collection+"/"+name, "proposed by "+candidate.Proposer)
	})
}

// Approve publishes a candidate with the very artifacts that were reviewed. Unless it
// was proposed with NoLatest, it must pass the gate against latest as that is now.
func (p *Publisher) Approve(ctx context.Context, collection, name string, consent draft.Consent, mirrors Mirrors) error {
	candidate, err := findCandidate(ctx, p.Catalog, collection, name)
	if err != nil {
		return err
	}
	request, err := p.findDraft(ctx, p.Catalog, candidate.DraftID)
	if err != nil {
		return err
	}
	if err := p.checkPublishable(ctx, candidate.Manifest, mirrors); err != nil {
		return err
	}
	seen, err := indexOrEmpty(ctx, p.Catalog, collection)
	if err != nil {
		return err
	}
	m, err := p.approvedManifest(ctx, seen, *candidate.Manifest, request.Request, consent)
	if err != nil {
		return err
	}

	return p.Catalog.Change(ctx, func(tx *catalog.Catalog) error {
		// While the gate ran, the candidate may have been replaced, a file withdrawn or latest moved.
		current, err := findCandidate(ctx, tx, collection, name)
		if err != nil {
			return err
		}
		if current.DraftID != candidate.DraftID {
			return fault.Conflict.Errorf("%s was discarded and proposed again while this ran; review it again", name)
		}
		x, err := indexOrEmpty(ctx, tx, collection)
		if err != nil {
			return err
		}
		if err := nameIsFree(x, name); err != nil {
			return err
		}
		if err := refuseWithdrawn(ctx, tx, m.Artifacts...); err != nil {
			return err
		}
		if err := draft.Unmoved(seen.Aliases[release.Latest], x.Aliases[release.Latest]); err != nil {
			return err
		}

		var parent *release.Manifest
		if m.Parent != "" {
			found, err := tx.Release(ctx, collection, m.Parent)
			if err != nil {
				return err
			}
			parent = found.Manifest
		}
		m.Published = now()
		if err := tx.Audit(ctx, "approve", collection+"/"+name, contents(m)+"; proposed by "+candidate.Proposer); err != nil {
			return err
		}
		return p.addRelease(ctx, tx, candidate.DraftID, m, parent, !request.NoLatest)
	})
}

// checkPublishable repeats the guards on a release's bytes, which time may have undone.
func (p *Publisher) checkPublishable(ctx context.Context, m *release.Manifest, mirrors Mirrors) error {
	if err := refuseWithdrawn(ctx, p.Catalog, m.Artifacts...); err != nil {
		return err
	}
	if _, err := p.losses(ctx, m.Artifacts); err != nil {
		return err
	}
	absent, err := unstored(ctx, p.Catalog, m.Artifacts)
	if err != nil {
		return err
	}
	if len(absent) > 0 {
		return fault.Conflict.Errorf("the daemon has lost the bytes of %s; propose %s again from its folder, and then approve it", absent[0].Path, m.Release)
	}
	today, err := p.Catalog.Collection(ctx, m.Collection)
	if err != nil {
		return err
	}
	_, err = mirrors.Admit(today, m.Artifacts)
	return err
}

// approvedManifest judges a candidate against latest, and adds to its manifest what that found and waived.
func (p *Publisher) approvedManifest(ctx context.Context, x *signing.Index, m release.Manifest, request draft.Request, consent draft.Consent) (*release.Manifest, error) {
	if request.NoLatest {
		return &m, nil
	}
	consent.Drop = slices.Concat(consent.Drop, request.Drop)
	ruling, err := p.judgePromotion(ctx, x, &m, consent)
	if err != nil {
		return nil, err
	}
	m.Findings = union(m.Findings, ruling.Findings)
	m.Waivers = union(m.Waivers, ruling.Waivers)
	if request.From == "" {
		m.Parent = x.Aliases[release.Latest]
	}
	return &m, nil
}

// union returns a, followed by the elements of b that it lacks.
func union[T comparable](a, b []T) []T {
	inA := make(map[T]bool, len(a))
	for _, element := range a {
		inA[element] = true
	}
	all := slices.Clone(a)
	for _, element := range b {
		if !inA[element] {
			all = append(all, element)
		}
	}
	return all
}

// contents describes a release for the audit log.
func contents(m *release.Manifest) string {
	return fmt.Sprintf("%d artifacts, %d waivers", len(m.Artifacts), len(m.Waivers))
}
