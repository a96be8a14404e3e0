package catalog

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/storage/blob"
)

// A State is how a replica stands.
type State string

// The states. Only a withdrawn file is erased.
const (
	Pending  State = "pending"
	Stored   State = "stored"   // the mirror lists it rightly
	Verified State = "verified" // by the service's checksum, or by reading it back
	Damaged  State = "damaged"
	Erased   State = "erased"
)

// Sound reports whether the mirror is believed to hold the right bytes.
func (s State) Sound() bool { return s == Stored || s == Verified }

// A Replica is one file of one release on one mirror.
type Replica struct {
	ReleaseID int64      `json:"release_id"`
	Path      string     `json:"path"`
	State     State      `json:"state"`
	Version   string     `json:"version"` // the mirror's sign of change
	HasCRC    bool       `json:"has_crc"`
	Verified  *time.Time `json:"verified_at"`
	Read      *time.Time `json:"read_at"`
	Remains   string     `json:"remains"` // what erasing it had to leave

	// These are about the file, and SetReplicas ignores them.
	Release     string         `json:"-"`
	Ref         digest.Ref     `json:"-" db:"-"`
	Checksums   blob.Checksums `json:"-" db:"-"`
	Withdrawn   bool           `json:"-"`
	BlobDamaged bool           `json:"-"`
}

// replicaColumns are those of a replica p, which may be absent, of the file f
// in the release r, with the blob b.
const replicaColumns = `
	f.release_id, f.path, coalesce(p.state, 'pending') AS state, coalesce(p.version, '') AS version,
	coalesce(p.has_crc, false) AS has_crc, p.verified_at AS verified, p.read_at AS read, coalesce(p.remains, '') AS remains,
	r.name AS release, b.size, b.digest, b.part_crcs, b.damaged AS blob_damaged,
	EXISTS (SELECT FROM withdrawals WHERE digest = b.digest) AS withdrawn`

// ofReplica leads from a replica p to the other tables of replicaColumns.
const ofReplica = ` JOIN files f USING (release_id, path) JOIN releases r ON r.id = f.release_id JOIN blobs b ON b.digest = f.digest `

func scanReplica(row pgx.CollectableRow) (Replica, error) {
	r, err := pgx.RowToStructByName[struct {
		Replica
		Size     int64
		Digest   digest.Digest
		PartCRCs []int64
	}](row)
	r.Ref = digest.Ref{Size: r.Size, Digest: r.Digest}
	r.Checksums = checksumsOf(r.Size, r.PartCRCs)
	return r.Replica, err
}

// Replicas lists a replica for each file of a release, the largest first.
func (c *Catalog) Replicas(ctx context.Context, id MirrorID, release string) ([]Replica, error) {
	return list(ctx, c, scanReplica, `
		SELECT `+replicaColumns+`
		FROM files f JOIN releases r ON r.id = f.release_id JOIN blobs b USING (digest)
		LEFT JOIN replicas p ON p.mirror_id = $1 AND p.release_id = f.release_id AND p.path = f.path
		WHERE f.release_id = (
			SELECT releases.id FROM mirrors JOIN releases USING (collection) WHERE mirrors.id = $1 AND lower(releases.name) = lower($2))
		ORDER BY b.size DESC, f.path`, id, release)
}

// Twins finds on a mirror one sound replica for each digest that has any.
func (c *Catalog) Twins(ctx context.Context, id MirrorID, digests []digest.Digest) ([]Replica, error) {
	return list(ctx, c, scanReplica, `
		SELECT `+replicaColumns+` FROM (
			SELECT twin.* FROM unnest($2::bytea[]) wanted, LATERAL (
				SELECT * FROM replicas WHERE digest = wanted AND mirror_id = $1 AND state IN ('stored', 'verified')
				ORDER BY release_id DESC LIMIT 1) twin
		) p`+ofReplica, id, digests)
}

// Sources lists the replicas on a mirror from which a blob might be repaired, the likeliest first.
func (c *Catalog) Sources(ctx context.Context, id MirrorID, d digest.Digest) ([]Replica, error) {
	return list(ctx, c, scanReplica, `
		SELECT `+replicaColumns+` FROM replicas p`+ofReplica+`WHERE p.mirror_id = $1 AND p.digest = $2
		ORDER BY p.state IN ('stored', 'verified') DESC, p.verified_at DESC NULLS LAST`, id, d)
}

// LongestUnread lists sound replicas until their sizes reach a total: those never
// verified, and then those that have gone longest without being read.
func (c *Catalog) LongestUnread(ctx context.Context, id MirrorID, total int64) ([]Replica, error) {
	return list(ctx, c, scanReplica, `
		SELECT `+replicaColumns+` FROM (
			SELECT p.*, sum(size) OVER (ORDER BY state = 'verified', p.read_at NULLS FIRST, release_id DESC, path) - size AS before
			FROM replicas p JOIN blobs USING (digest) WHERE mirror_id = $1 AND state IN ('stored', 'verified')
		) p`+ofReplica+`WHERE before < $2`, id, total)
}

// SetReplicas records some replicas of one release, and adds up the release's tally.
func (c *Catalog) SetReplicas(ctx context.Context, id MirrorID, replicas ...Replica) error {
	if len(replicas) == 0 {
		return nil
	}
	rows, err := json.Marshal(replicas)
	if err != nil {
		return err
	}
	return c.transaction(ctx, func(tx *Catalog) error {
		// Writers take turns, so that each tally counts what the one before wrote.
		if err := tx.exec(ctx, `SELECT FROM mirrors WHERE id = $1 FOR NO KEY UPDATE`, id); err != nil {
			return err
		}
		// A scrub holds no lease, so what it saw before an erasure may arrive after it.
		err := tx.exec(ctx, `
			INSERT INTO replicas
			SELECT $1, f.release_id, f.path, f.digest, state, version, has_crc, verified_at, read_at, remains
			FROM json_to_recordset($2) AS p(path text, state text, version text, has_crc boolean, verified_at timestamptz, read_at timestamptz, remains text)
			JOIN files f ON f.release_id = $3 AND f.path = p.path
			ON CONFLICT (mirror_id, release_id, path) DO UPDATE SET (state, version, has_crc, verified_at, read_at, remains) =
				(excluded.state, excluded.version, excluded.has_crc, excluded.verified_at, excluded.read_at, excluded.remains)
			WHERE replicas.state <> 'erased' OR excluded.state IN ('erased', 'damaged')`,
			id, rows, replicas[0].ReleaseID)
		if err != nil {
			return err
		}
		if err := tx.analyzeAfter(ctx, len(replicas), "replicas"); err != nil {
			return err
		}
		return tx.exec(ctx, `
			INSERT INTO tallies
			SELECT $1, $2, count(*) FILTER (WHERE state = 'pending'), count(*) FILTER (WHERE state = 'stored'),
			       count(*) FILTER (WHERE state = 'verified'), count(*) FILTER (WHERE state = 'damaged'),
			       coalesce(sum(size) FILTER (WHERE state IN ('pending', 'damaged')), 0), min(verified_at), max(verified_at)
			FROM (SELECT coalesce(state, 'pending') state, verified_at, size FROM files f JOIN blobs USING (digest)
			      LEFT JOIN replicas p ON p.mirror_id = $1 AND p.release_id = f.release_id AND p.path = f.path
			      WHERE f.release_id = $2) replica
			ON CONFLICT (mirror_id, release_id) DO UPDATE SET (pending, stored, verified, damaged, bytes_left, first_verified, last_verified) =
				(excluded.pending, excluded.stored, excluded.verified, excluded.damaged, excluded.bytes_left, excluded.first_verified, excluded.last_verified)`,
			id, replicas[0].ReleaseID)
	})
}

// An Erasure is what became of withdrawn bytes on a mirror, which may no longer be in the settings.
type Erasure struct {
	Mirror         MirrorID
	Name, Location string
	Left           []string // the files not yet erased, as RELEASE/PATH
	Sent           bool     // any of those was ever sent
	Remains        []string
}

// Erasures has an entry for each mirror of each collection that holds the bytes.
func (c *Catalog) Erasures(ctx context.Context, digests []digest.Digest) ([]Erasure, error) {
	return list(ctx, c, pgx.RowToStructByName[Erasure], `
		SELECT m.id AS mirror, m.name, m.location,
		       array_agg(r.name || '/' || f.path ORDER BY r.id, f.path) FILTER (WHERE state IS DISTINCT FROM 'erased') AS left,
		       coalesce(bool_or(state <> 'erased'), false) AS sent,
		       array_agg(DISTINCT remains) FILTER (WHERE remains <> '') AS remains
		FROM files f JOIN releases r ON r.id = f.release_id JOIN mirrors m USING (collection)
		LEFT JOIN replicas p ON p.mirror_id = m.id AND p.release_id = r.id AND p.path = f.path
		WHERE f.digest = ANY ($1::bytea[]) GROUP BY m.id ORDER BY m.id`, digests)
}
