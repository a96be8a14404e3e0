package catalog

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// ErrLeased says that another job, perhaps on another daemon, is doing the work.
var ErrLeased = fault.Busy.Errorf("another job is doing this work")

// leaseClass is the first half of every lease's advisory lock. It spells "acrv".
const leaseClass = 0x61637276

// watchClient has Postgres free a connection's locks soon after its machine dies.
const watchClient = `SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; SET tcp_user_timeout = '25s'`

// Join keeps a daemon whose blobs are on its own disk from sharing the catalog
// with any other: each would take the other's blobs for lost.
func (c *Catalog) Join(ctx context.Context, sharedStore bool) (leave func(), err error) {
	pooled, err := c.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	conn, lock := pooled.Hijack(), `SELECT pg_advisory_lock($1)`
	if sharedStore {
		lock = `SELECT pg_advisory_lock_shared($1)`
	}
	leave = func() { _ = conn.Close(context.WithoutCancel(ctx)) }
	// The wait is for Postgres to notice a daemon that was just killed.
	if _, err = conn.Exec(ctx, watchClient+`; SET lock_timeout = '3s'`); err == nil {
		_, err = conn.Exec(ctx, lock, daemonLock)
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == "55P03" {
		err = fault.Busy.Errorf("another daemon is using this database; stop it, or give both the same `store` on S3")
	}
	if err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// WithMirror runs do as the only job on any daemon that writes to a mirror, or returns ErrLeased.
func (c *Catalog) WithMirror(ctx context.Context, id MirrorID, do func(context.Context) error) error {
	return c.withLease(ctx, int32(id), do)
}

// WithScheduledScrub runs do if so long has passed since it last ran to its
// end, and no daemon is running it.
func (c *Catalog) WithScheduledScrub(ctx context.Context, every time.Duration, do func(context.Context) error) error {
	err := c.withLease(ctx, 0, func(ctx context.Context) error {
		if due, err := c.ScrubDue(ctx, every); !due {
			return err
		}
		if err := do(ctx); err != nil {
			return err
		}
		return c.exec(ctx, `UPDATE scrub_schedule SET ended_at = now()`)
	})
	if errors.Is(err, ErrLeased) {
		return nil
	}
	return err
}

// ScrubDue reports whether so long has passed since the last scheduled scrub.
func (c *Catalog) ScrubDue(ctx context.Context, every time.Duration) (due bool, err error) {
	err = c.db.QueryRow(ctx, `SELECT ended_at + $1 <= now() FROM scrub_schedule`, every).Scan(&due)
	return due, err
}

// withLease holds an advisory lock on a connection outside the pool, since the
// work may take hours. Postgres frees the lock as soon as the daemon dies, and
// within 25 seconds if its machine does; a daemon that loses the database
// cancels the work sooner than that.
func (c *Catalog) withLease(ctx context.Context, key int32, do func(context.Context) error) error {
	pooled, err := c.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	var held bool
	if err := pooled.QueryRow(ctx, `SELECT pg_try_advisory_lock($1, $2)`, leaseClass, key).Scan(&held); err != nil || !held {
		pooled.Release()
		return cmp.Or(err, ErrLeased)
	}
	conn := pooled.Hijack()
	ask := func(sql string) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		_, err := conn.Exec(ctx, sql)
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if err := ask(watchClient); err != nil {
		return err
	}

	work, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- do(work) }()
	for {
		select {
		case err := <-done:
			_ = ask(`SELECT pg_advisory_unlock_all()`) // closing frees it too, but not at once
			return err
		case <-time.After(5 * time.Second):
			if err := ask(`SELECT`); err != nil {
				cancel()
				return errors.Join(err, <-done)
			}
		}
	}
}
