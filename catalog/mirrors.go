package catalog

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A MirrorID stands for one collection on one mirror.
type MirrorID int32

// Mirror returns the ID of a collection at a location, which is made on first use.
func (c *Catalog) Mirror(ctx context.Context, collection, location, name string) (id MirrorID, err error) {
	err = c.db.QueryRow(ctx, `
		INSERT INTO mirrors (collection, location, name) VALUES ($1, $2, $3)
		ON CONFLICT (collection, location) DO UPDATE SET name = $3 RETURNING id`, collection, location, name).Scan(&id)
	return id, err
}

// WithMirror runs do as the only job on any daemon that writes to a mirror, or returns ErrLeased.
func (c *Catalog) WithMirror(ctx context.Context, id MirrorID, do func(context.Context) error) error {
	return c.withLease(ctx, fmt.Sprint("mirror ", id), do)
}

// Begun lists the collections that have any record at the same location as this one.
func (c *Catalog) Begun(ctx context.Context, id MirrorID) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `
		SELECT m.collection FROM mirrors this JOIN mirrors m USING (location)
		WHERE this.id = $1 AND EXISTS (SELECT FROM tallies WHERE mirror_id = m.id) ORDER BY m.id`, id)
}

// A Standing is how far a mirror is from what the catalog says.
type Standing struct {
	Behind     bool
	Pending    int // replicas
	BytesLeft  int64
	Failures   int // in a row, since anything was achieved or a sync was asked for
	Error      string
	ErrorClass string
	Retry      *time.Time
	Due        bool // no pause after a failure is running
}

// unfinished is the releases of the mirror m that it does not hold whole.
const unfinished = `
	releases r LEFT JOIN tallies t ON t.mirror_id = m.id AND t.release_id = r.id
	WHERE r.collection = m.collection AND coalesce(t.pending + t.damaged > 0, true)`

// Standing reads no release unless the mirror is behind. A mirror is shown an index
// only after it has erased what that withdraws, and has a tally for each release in it.
func (c *Catalog) Standing(ctx context.Context, id MirrorID) (Standing, error) {
	return one[Standing](ctx, c, `
		SELECT behind, coalesce(work.pending, 0) AS pending, greatest(work.bytes - sent, 0)::bigint AS bytes_left,
		       failures, error, error_class, retry_at AS retry, coalesce(retry_at <= now(), true) AS due
		FROM mirrors m LEFT JOIN indexes i USING (collection),
		     LATERAL (SELECT m.sequence <> coalesce(i.sequence, 0) OR
		                     EXISTS (SELECT FROM tallies WHERE mirror_id = $1 AND pending + damaged > 0) AS behind) standing,
		     LATERAL (SELECT sum(coalesce(t.pending, r.artifacts + $2)) pending, sum(coalesce(t.bytes_left, r.size)) bytes
		              FROM `+unfinished+` AND behind) work
		WHERE m.id = $1`, id, ownFiles)
}

// Unfinished names the releases that a mirror does not hold whole, newest first.
func (c *Catalog) Unfinished(ctx context.Context, id MirrorID) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `
		SELECT u.name FROM mirrors m, LATERAL (SELECT r.id, r.name FROM `+unfinished+`) u WHERE m.id = $1 ORDER BY u.id DESC`, id)
}

// Unerased names the releases in which a mirror may still hold a withdrawn file.
func (c *Catalog) Unerased(ctx context.Context, id MirrorID) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `
		SELECT DISTINCT r.name FROM withdrawals JOIN files f USING (digest) JOIN releases r ON r.id = f.release_id JOIN mirrors m USING (collection)
		WHERE m.id = $1 AND NOT EXISTS (
			SELECT FROM replicas WHERE mirror_id = m.id AND release_id = r.id AND path = f.path AND state = 'erased')`, id)
}

// Shown returns the sequence number of the index that a mirror shows, or 0.
func (c *Catalog) Shown(ctx context.Context, id MirrorID) (sequence int64, err error) {
	err = c.db.QueryRow(ctx, `SELECT sequence FROM mirrors WHERE id = $1`, id).Scan(&sequence)
	return sequence, err
}

// SetShown records the index that a mirror shows. With 0, it is to be committed again.
func (c *Catalog) SetShown(ctx context.Context, id MirrorID, sequence int64) error {
	return c.exec(ctx, `UPDATE mirrors SET sequence = $2, sent = 0 WHERE id = $1`, id, sequence)
}

// RecheckMirrors has a pass made at once over each mirror of a collection, even one that is pausing after a failure.
func (c *Catalog) RecheckMirrors(ctx context.Context, collection string) error {
	return c.exec(ctx, `UPDATE mirrors SET sequence = 0, retry_at = NULL WHERE collection = $1`, collection)
}

// SentTo lists the collections of which the mirror of this name has been sent anything.
func (c *Catalog) SentTo(ctx context.Context, name string) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `
		SELECT collection FROM mirrors WHERE name = $1 AND EXISTS (SELECT FROM tallies WHERE mirror_id = id)`, name)
}

// SetSent records how much of the release under way has been sent.
func (c *Catalog) SetSent(ctx context.Context, id MirrorID, bytes int64) error {
	return c.exec(ctx, `UPDATE mirrors SET sent = $2 WHERE id = $1`, id, bytes)
}

// SetFailure records why a mirror could not be completed or checked, and the
// pause before the next try. The mirror is behind until a try succeeds.
func (c *Catalog) SetFailure(ctx context.Context, id MirrorID, cause error, failures int, pause time.Duration) error {
	return c.exec(ctx, `UPDATE mirrors SET sequence = 0, error = $2, error_class = $3, failures = $4, retry_at = now() + $5 WHERE id = $1`,
		id, strings.ToValidUTF8(strings.ReplaceAll(cause.Error(), "\x00", ""), ""), fault.Of(cause).Name, failures, pause)
}

// ClearFailure forgets a mirror's last error, and ends its pause.
func (c *Catalog) ClearFailure(ctx context.Context, id MirrorID) error {
	return c.exec(ctx, `UPDATE mirrors SET error = '', error_class = '', failures = 0, retry_at = NULL WHERE id = $1 AND error <> ''`, id)
}

// ownFiles is the number of files that acervo adds to each release.
const ownFiles = 4

// Counts adds up some replicas by their state.
type Counts struct {
	Pending       int
	Stored        int
	Verified      int
	Damaged       int
	FirstVerified *time.Time
	LastVerified  *time.Time
}

// A Tally counts a release's replicas on a mirror.
type Tally struct {
	Release   string
	State     State // the worst among them
	BytesLeft int64
	Counts
}

// Tallies counts a mirror's replicas for each of some releases, newest first.
func (c *Catalog) Tallies(ctx context.Context, id MirrorID, releases ...string) ([]Tally, error) {
	return list(ctx, c, pgx.RowToStructByName[Tally], `
		SELECT r.name AS release,
		       CASE WHEN damaged > 0 THEN 'damaged' WHEN coalesce(pending, 1) > 0 THEN 'pending' WHEN stored > 0 THEN 'stored' ELSE 'verified' END AS state,
		       coalesce(bytes_left, r.size) AS bytes_left, coalesce(pending, r.artifacts + $3) AS pending,
		       coalesce(stored, 0) AS stored, coalesce(verified, 0) AS verified, coalesce(damaged, 0) AS damaged,
		       first_verified, last_verified
		FROM unnest($2::text[]) wanted
		JOIN releases r ON r.collection = (SELECT collection FROM mirrors WHERE id = $1) AND lower(r.name) = lower(wanted)
		LEFT JOIN tallies ON mirror_id = $1 AND release_id = r.id ORDER BY r.id DESC`, id, releases, ownFiles)
}

// Total adds up a mirror's tallies. It leaves Pending at 0: a release may have no tally yet, so ask Standing.
func (c *Catalog) Total(ctx context.Context, id MirrorID) (Counts, error) {
	return one[Counts](ctx, c, `
		SELECT 0 AS pending, coalesce(sum(stored), 0) AS stored, coalesce(sum(verified), 0) AS verified, coalesce(sum(damaged), 0) AS damaged,
		       min(first_verified) AS first_verified, max(last_verified) AS last_verified
		FROM tallies WHERE mirror_id = $1`, id)
}
