package catalog

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// A Candidate is a whole, checked release that is not yet public. Removing its draft discards it.
type Candidate struct {
	*Release
	DraftID  string
	Proposer string
}

// AddCandidate keeps a draft as a candidate, with the files that acervo added to it. Call it inside Change.
func (c *Catalog) AddCandidate(ctx context.Context, draftID string, m *release.Manifest, own map[string][]byte) error {
	refs := map[string]digest.Ref{}
	for path, data := range own {
		refs[path] = digest.RefOf(data)
	}
	return c.exec(ctx, `
		INSERT INTO candidates (draft_id, collection, name, proposer, proposed_at, artifacts, size, sums, manifest, own_files)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		draftID, m.Collection, m.Release, actorOf(ctx), m.Published, len(m.Artifacts), release.TotalSize(m.Artifacts),
		refs[release.SumsFile].Digest, own[release.ManifestFile], refs)
}

// Candidate finds a candidate by its name, in any letter case, or returns a fault.NotFound.
func (c *Catalog) Candidate(ctx context.Context, collection, name string) (*Candidate, error) {
	row, err := one[struct {
		DraftID, Proposer string
		Manifest          []byte
		OwnFiles          map[string]digest.Ref
	}](ctx, c, `SELECT draft_id, proposer, manifest, own_files FROM candidates WHERE collection = $1 AND lower(name) = lower($2)`, collection, name)
	if err != nil {
		return nil, orAbsent(err, fault.NotFound.Errorf("%s has no candidate %.80q; `acervo releases` lists them", collection, name))
	}
	r := &Release{Candidate: true, Files: row.OwnFiles}
	if r.Manifest, err = release.ParseManifest(row.Manifest); err != nil {
		return nil, err
	}
	for _, a := range r.Artifacts {
		r.Files[a.Path] = a.Ref
	}
	return &Candidate{Release: r, DraftID: row.DraftID, Proposer: row.Proposer}, nil
}

// candidateAt caches by digest, since a name that was discarded may be given to other files.
func (c *Catalog) candidateAt(ctx context.Context, collection string, entry release.Entry) (*Release, error) {
	key := releaseKey{collection, "candidate " + entry.Sums.String()}
	if r, ok := c.cache.releases.Get(key); ok {
		return r, nil
	}
	found, err := c.Candidate(ctx, collection, entry.Name)
	if err != nil {
		return nil, err
	}
	if found.Files[release.SumsFile].Digest == entry.Sums {
		c.cache.releases.Add(key, found.Release)
	}
	return found.Release, nil
}

// Proposing names the collections that have a candidate.
func (c *Catalog) Proposing(ctx context.Context) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `SELECT DISTINCT collection FROM candidates`)
}

// IndexWithCandidates is Index with the collection's candidates listed after its releases.
// The signed bytes are still those of the public index, and are nil before the first release.
func (c *Catalog) IndexWithCandidates(ctx context.Context, collection string) (*signing.Index, error) {
	candidates, err := list(ctx, c, pgx.RowToStructByNameLax[release.Entry], `
		SELECT name, proposed_at AS published, artifacts, size, sums, true AS candidate
		FROM candidates WHERE collection = $1 ORDER BY proposed_at, name`, collection)
	if err != nil {
		return nil, err
	}
	x, err := c.Index(ctx, collection)
	if len(candidates) == 0 {
		return x, err
	}
	if errors.Is(err, fault.NotFound) {
		x, err = c.unsignedIndex(ctx, collection)
	}
	if err != nil {
		return nil, err
	}
	approvedMeanwhile := func(candidate release.Entry) bool {
		_, err := x.Resolve(candidate.Name)
		return err == nil
	}
	whole := *x.Index
	whole.Releases = slices.Concat(x.Releases, slices.DeleteFunc(candidates, approvedMeanwhile))
	return &signing.Index{Index: &whole, IndexFiles: x.IndexFiles}, nil
}

// unsignedIndex stands for the index of a collection that has no release.
func (c *Catalog) unsignedIndex(ctx context.Context, collection string) (*signing.Index, error) {
	x, err := c.NextIndex(ctx, collection)
	if err != nil {
		return nil, err
	}
	x.Sequence = 0
	return &signing.Index{Index: x}, nil
}
