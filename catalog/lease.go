package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// ErrLeased says that another job, perhaps on another daemon, is doing the work.
var ErrLeased = fault.Busy.Errorf("another job is doing this work")

// A lease is a named advisory lock on a connection outside the pool, since the
// work may take hours. Postgres frees it as soon as the daemon dies, and within
// 25 seconds if its machine does; a daemon that loses the database notices sooner.
type lease struct{ conn *pgx.Conn }

// A leaseMode is the function of Postgres that takes the lock.
type leaseMode string

const (
	exclusive leaseMode = "pg_try_advisory_lock"
	shared    leaseMode = "pg_try_advisory_lock_shared"
)

// watchClient has Postgres free a connection's locks soon after its machine dies.
const watchClient = `SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; SET tcp_user_timeout = '25s'`

// takeLease returns ErrLeased if someone else holds the lease.
func (c *Catalog) takeLease(ctx context.Context, name string, mode leaseMode) (*lease, error) {
	pooled, err := c.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	var taken bool
	err = pooled.QueryRow(ctx, `SELECT `+string(mode)+`(hashtextextended($1, 0))`, "acervo "+name).Scan(&taken)
	if err == nil && !taken {
		pooled.Release()
		return nil, ErrLeased
	}
	l := &lease{pooled.Hijack()}
	if err == nil {
		err = l.exec(ctx, watchClient)
	}
	if err != nil {
		l.release(ctx)
		return nil, err
	}
	return l, nil
}

func (l *lease) exec(ctx context.Context, sql string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	_, err := l.conn.Exec(ctx, sql)
	return err
}

// watch returns the error that ends the lease, or nil once ctx ends.
func (l *lease) watch(ctx context.Context) error {
	for {
		// Nobody notifies this connection, so the wait ends early only if the server hangs up.
		wait, cancel := context.WithTimeout(ctx, 5*time.Second)
		err := l.conn.PgConn().WaitForNotification(wait)
		cancel()
		if ctx.Err() != nil {
			return nil
		}
		if pgconn.Timeout(err) {
			err = l.exec(ctx, `SELECT`)
		}
		if err != nil {
			return err
		}
	}
}

func (l *lease) release(ctx context.Context) {
	_ = l.exec(ctx, `SELECT pg_advisory_unlock_all()`) // closing frees it too, but not at once
	_ = l.conn.Close(context.WithoutCancel(ctx))
}

// withLease runs do as the only holder of a lease on any daemon, or returns
// ErrLeased. If the lease is lost, do's context ends.
func (c *Catalog) withLease(ctx context.Context, name string, do func(context.Context) error) error {
	l, err := c.takeLease(ctx, name, exclusive)
	if err != nil {
		return err
	}
	defer l.release(ctx)

	work, cancel := context.WithCancel(ctx)
	defer cancel()
	lost := make(chan error, 1)
	go func() {
		lost <- l.watch(work)
		cancel()
	}()
	err = do(work)
	cancel()
	return errors.Join(<-lost, err)
}

// unlessLeased is for work that is as well done by another daemon.
func unlessLeased(err error) error {
	if errors.Is(err, ErrLeased) {
		return nil
	}
	return err
}
