package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// A Release is a published release, or a candidate. It is shared, and must not be changed.
type Release struct {
	ID        int64 // 0 for a candidate
	Candidate bool
	*release.Manifest
	Files map[string]digest.Ref // by path: the artifacts, and the files that acervo adds
}

// Release finds a release by its own name, or returns a fault.NotFound.
func (c *Catalog) Release(ctx context.Context, collection, name string) (*Release, error) {
	key := releaseKey{collection, name}
	if r, ok := c.cache.releases.Get(key); ok {
		return r, nil
	}
	r := &Release{Files: map[string]digest.Ref{}}
	var manifest []byte
	err := c.db.QueryRow(ctx, `
		SELECT id, manifest FROM releases WHERE collection = $1 AND lower(name) = lower($2) AND name = $2`,
		collection, name).Scan(&r.ID, &manifest)
	if err != nil {
		return nil, orAbsent(err, release.Unknown(collection, name))
	}
	if r.Manifest, err = release.ParseManifest(manifest); err != nil {
		return nil, err
	}
	var path string
	var ref digest.Ref
	rows, _ := c.db.Query(ctx, `SELECT path, size, digest FROM files JOIN blobs USING (digest) WHERE release_id = $1`, r.ID)
	_, err = pgx.ForEachRow(rows, []any{&path, &ref.Size, &ref.Digest}, func() error {
		r.Files[path] = ref
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !c.uncommitted {
		c.cache.releases.Add(key, r)
	}
	return r, nil
}

// Resolve finds a release by its name or an alias, with the index that lists it.
func (c *Catalog) Resolve(ctx context.Context, collection, name string) (*Release, *signing.Index, error) {
	x, err := c.Index(ctx, collection)
	if err != nil {
		return nil, nil, err
	}
	r, err := c.ReleaseIn(ctx, x, name)
	return r, x, err
}

// ReleaseIn finds the release that a name or an alias has in an index.
func (c *Catalog) ReleaseIn(ctx context.Context, x *signing.Index, name string) (*Release, error) {
	entry, err := x.Resolve(name)
	if err != nil {
		return nil, err
	}
	if entry.Candidate {
		return c.candidateAt(ctx, x.Collection, entry)
	}
	return c.Release(ctx, x.Collection, entry.Name)
}

// AddRelease records a release whose blobs are all stored. Its own files are
// those that acervo adds, by path. Call it inside Change.
func (c *Catalog) AddRelease(ctx context.Context, m *release.Manifest, own map[string][]byte) error {
	var id int64
	if err := c.db.QueryRow(ctx, `SELECT nextval('releases_id_seq')`).Scan(&id); err != nil {
		return err
	}
	artifacts := pgx.CopyFromSlice(len(m.Artifacts), func(i int) ([]any, error) {
		a := m.Artifacts[i]
		return []any{id, a.Path, a.Digest, a.Region, a.Kind, a.Variant}, nil
	})
	columns := []string{"release_id", "path", "digest", "region", "kind", "variant"}
	if _, err := c.db.CopyFrom(ctx, pgx.Identifier{"files"}, columns, artifacts); err != nil {
		return err
	}
	for path, data := range own {
		err := c.exec(ctx, `INSERT INTO files (release_id, path, digest, region, variant) VALUES ($1, $2, $3, '', '')`, id, path, digest.Of(data))
		if err != nil {
			return err
		}
	}
	if err := c.analyzeAfter(ctx, len(m.Artifacts), "blobs (digest, size, damaged), files (release_id, digest, kind)"); err != nil {
		return err
	}
	return c.exec(ctx, `INSERT INTO releases VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		id, m.Collection, m.Release, m.Published, len(m.Artifacts), release.TotalSize(m.Artifacts),
		digest.Of(own[release.SumsFile]), own[release.ManifestFile], m.Notes)
}

// A Holder is a file of a release, as found by its bytes.
type Holder struct {
	Collection string
	Release    string
	Path       string
}

// Holders lists, for each digest, every file of every release that has those bytes, oldest first.
func (c *Catalog) Holders(ctx context.Context, digests ...digest.Digest) (map[digest.Digest][]Holder, error) {
	type row struct {
		Digest digest.Digest
		Holder
	}
	rows, err := list(ctx, c, pgx.RowToStructByName[row], `
		SELECT digest, collection, name AS release, path FROM files JOIN releases ON id = release_id
		WHERE digest = ANY ($1::bytea[]) AND kind IS NOT NULL ORDER BY id, path`, digests)
	holders := map[digest.Digest][]Holder{}
	for _, r := range rows {
		holders[r.Digest] = append(holders[r.Digest], r.Holder)
	}
	return holders, err
}

// A Version is the bytes that a release gave a cell, or one file of a cell.
type Version struct {
	Release string
	Path    string // of the first file
	Size    int64
	Digest  digest.Digest // of the file or, where there are several, of their digests
	Files   int
}

// History lists the releases that changed a cell's bytes, newest first.
func (c *Catalog) History(ctx context.Context, collectionName string, cell collection.Cell) ([]Version, error) {
	return c.history(ctx, `kind = $2 AND region = $3 AND variant = $4`, collectionName, cell.Kind, cell.Region, cell.Variant)
}

// FileHistory is History for one file among the many of a cell.
func (c *Catalog) FileHistory(ctx context.Context, collectionName, path string) ([]Version, error) {
	return c.history(ctx, `path = $2 AND kind IS NOT NULL`, collectionName, path)
}

func (c *Catalog) history(ctx context.Context, condition string, args ...any) ([]Version, error) {
	return list(ctx, c, pgx.RowToStructByName[Version], `
		WITH contents AS (
			SELECT id, name, min(path COLLATE "C") AS path, sum(blobs.size)::bigint AS size, count(*) AS files,
				string_agg(digest, '' ORDER BY path COLLATE "C") AS digests
			FROM files JOIN releases ON id = release_id JOIN blobs USING (digest)
			WHERE collection = $1 AND `+condition+` GROUP BY id
		)
		SELECT name AS release, path, size, CASE files WHEN 1 THEN digests ELSE sha256(digests) END AS digest, files
		FROM (SELECT *, lag(digests) OVER (ORDER BY id) AS previous FROM contents) versions
		WHERE previous IS DISTINCT FROM digests ORDER BY id DESC`, args...)
}
