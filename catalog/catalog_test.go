package catalog

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/storage/blob"
	"github.com/ingeotec/acervo/internal/testbed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *Catalog {
	t.Helper()
	c, err := Open(t.Context(), testbed.Database(t))
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

// addDraft stores each of the blobs under a new draft.
func addDraft(t *testing.T, c *Catalog, blobs ...string) string {
	t.Helper()
	id, err := c.AddDraft(t.Context(), Draft{Collection: "c", Release: "v1", Request: []byte("{}")})
	must(t, err)
	for _, data := range blobs {
		d := digest.Of([]byte(data))
		must(t, c.Reserve(t.Context(), id, []digest.Digest{d}))
		must(t, c.AddBlob(t.Context(), id, d, blob.Checksums{Size: int64(len(data))}))
	}
	return id
}

func addRelease(t *testing.T, tx *Catalog) error {
	m := &release.Manifest{Collection: "c", Release: "v1", Published: time.Now(), Artifacts: []release.Artifact{
		{Path: "a", Cell: collection.Cell{Kind: "k"}, Ref: digest.RefOf([]byte("artifact"))},
	}}
	return tx.AddRelease(t.Context(), m, map[string][]byte{release.SumsFile: []byte("sums"), release.ManifestFile: []byte("{}")})
}

func TestDatabaseKeepsReleasesImmutable(t *testing.T) {
	c := open(t)
	addDraft(t, c, "artifact", "sums", "{}")
	must(t, c.Change(t.Context(), func(tx *Catalog) error { return addRelease(t, tx) }))
	must(t, c.Audit(t.Context(), "publish", "c/v1", ""))

	for _, sql := range []string{
		`UPDATE releases SET name = 'v2'`, `DELETE FROM releases`, `TRUNCATE releases CASCADE`,
		`UPDATE files SET path = path || 'x'`, `DELETE FROM files`, `TRUNCATE files CASCADE`,
		`INSERT INTO files (release_id, path, digest) SELECT id, 'late', sums FROM releases`,
		`UPDATE blobs SET size = 0`, `DELETE FROM blobs`, `DELETE FROM audit`,
	} {
		if err := c.exec(t.Context(), sql); err == nil || !strings.Contains(err.Error(), "SQLSTATE 23") {
			t.Errorf("%s: got %v, want a broken constraint", sql, err)
		}
	}
}

// A catalog that is an old dump takes the later yank of a release that was yanked, restored and yanked again.
func TestAYankReplacesTheOneBeforeWhole(t *testing.T) {
	c := open(t)
	addDraft(t, c, "artifact", "sums", "{}")
	must(t, c.Change(t.Context(), func(tx *Catalog) error { return addRelease(t, tx) }))
	r := &Release{}
	must(t, c.db.QueryRow(t.Context(), `SELECT id FROM releases`).Scan(&r.ID))
	later := release.Yank{Reason: "a wrong year", Time: time.Unix(2000, 0)}
	must(t, c.SetYank(t.Context(), r, &release.Yank{Reason: "a wrong file", Time: time.Unix(1000, 0)}))
	must(t, c.SetYank(t.Context(), r, &later))

	x, err := c.NextIndex(t.Context(), "c")
	must(t, err)
	if got := x.Releases[0].Yank; got.Reason != later.Reason || !got.Time.Equal(later.Time) {
		t.Errorf("got %v, want %v", got, later)
	}
}

func TestReleaseNeedsItsBlobs(t *testing.T) {
	c := open(t)
	addDraft(t, c, "sums", "{}")
	if err := c.Change(t.Context(), func(tx *Catalog) error { return addRelease(t, tx) }); err == nil {
		t.Error("a release was recorded with a blob that is not stored")
	}
}

type noteArgs struct{}

func (noteArgs) Kind() string { return "note" }

func TestJobsExistOnlyIfTheirChangeDoes(t *testing.T) {
	c := open(t)
	for want, outcome := range []error{errors.New("rolled back"), nil} {
		err := c.Change(t.Context(), func(tx *Catalog) error {
			return errors.Join(tx.Enqueue(t.Context(), river.InsertManyParams{Args: noteArgs{}}), outcome)
		})
		var jobs int
		must(t, c.db.QueryRow(t.Context(), `SELECT count(*) FROM river_job`).Scan(&jobs))
		if !errors.Is(err, outcome) || jobs != want {
			t.Errorf("got %d jobs and %v, want %d and %v", jobs, err, want, outcome)
		}
	}
}

func TestSweepSparesWhatADraftHasReserved(t *testing.T) {
	c, ctx, d := open(t), t.Context(), digest.Of([]byte("bytes"))
	removed := false
	remove := func() error { removed = true; return nil }

	id := addDraft(t, c, "bytes")
	if must(t, c.Sweep(ctx, d, remove)); removed {
		t.Fatal("a live draft's blob was removed")
	}
	_, err := c.RemoveIdleDrafts(ctx, 0)
	must(t, err)
	if must(t, c.Sweep(ctx, d, remove)); !removed {
		t.Fatal("an abandoned draft's blob was kept")
	}
	if err := c.AddBlob(ctx, id, d, blob.Checksums{Size: 5}); !errors.Is(err, fault.NotFound) {
		t.Errorf("a blob was recorded for a draft that gc gave up: %v", err)
	}
}

func TestMigrations(t *testing.T) {
	url := testbed.Database(t)
	var daemons errgroup.Group
	for range 3 {
		daemons.Go(func() error {
			c, err := Open(t.Context(), url)
			if err == nil {
				c.Close()
			}
			return err
		})
	}
	must(t, daemons.Wait())

	c, err := Open(t.Context(), url)
	must(t, err)
	defer c.Close()
	must(t, c.exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`))
	if _, err := Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "newer than this acervo") {
		t.Errorf("a newer database: %v", err)
	}
}

func TestOnlyDaemonsWithOneSharedStoreShareACatalog(t *testing.T) {
	c := open(t)
	bucket, disk := Member{Store: "s3://store", Shared: true}, Member{Store: "host:/blobs"}
	nothing := func(context.Context) error { return nil }
	must(t, c.Join(t.Context(), bucket, func(ctx context.Context) error {
		if err := c.Join(ctx, Member{Store: "s3://other", Shared: true}, nothing); !errors.Is(err, fault.Busy) {
			t.Errorf("a daemon with another store joined: %v", err)
		}
		return c.Join(ctx, bucket, nothing)
	}))
	must(t, c.Join(t.Context(), disk, nothing))
}

func TestADaemonStopsIfAnotherCameInDuringAnOutage(t *testing.T) {
	c := open(t)
	err := c.Join(t.Context(), Member{Store: "one:/blobs"}, func(ctx context.Context) error {
		must(t, c.exec(ctx, `UPDATE identity SET store = 'two:/blobs'`))
		must(t, c.exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'`))
		<-ctx.Done()
		return nil
	})
	if !errors.Is(err, errOtherDaemon) {
		t.Errorf("got %v", err)
	}
}

func TestALostLeaseEndsItsWork(t *testing.T) {
	c := open(t)
	err := c.WithMirror(t.Context(), 1, func(ctx context.Context) error {
		if err := c.WithMirror(ctx, 1, nil); !errors.Is(err, ErrLeased) {
			t.Errorf("a second holder got %v", err)
		}
		must(t, c.exec(t.Context(), `SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'`))
		<-ctx.Done()
		return nil
	})
	if !Unreachable(err) {
		t.Errorf("got %v", err)
	}
}
