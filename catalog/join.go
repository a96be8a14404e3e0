package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
)

const (
	daemonLease = "daemon"
	leasePoll   = 50 * time.Millisecond
	// rejoinGrace is for the daemons at work to take their lease again, if Postgres has just restarted.
	rejoinGrace = 2 * time.Second
	// joinPatience is for Postgres to notice a daemon that was just killed.
	joinPatience = 3 * time.Second
	// rejoinPatience is for Postgres to notice that this daemon's old connection is dead.
	rejoinPatience = time.Minute
)

var errOtherDaemon = fault.Busy.Errorf("another daemon is using this database; stop it, or give both the same `store` on S3")

// A Member is what a daemon tells the others of itself.
type Member struct {
	Store  string // where its blobs are
	Shared bool   // other daemons can use that store too
}

// Join runs a daemon, unless one with another store is using the catalog: each
// would take the other's blobs for lost. The lease is taken again after an outage
// of Postgres. If another daemon has come in meanwhile, run's context ends.
func (c *Catalog) Join(ctx context.Context, m Member, run func(context.Context) error) error {
	l, err := c.join(ctx, m)
	if err != nil {
		return err
	}
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	// The lease outlasts ctx, since a daemon that is shutting down still writes.
	held, leave := context.WithCancel(context.WithoutCancel(ctx))
	defer leave()
	ousted := make(chan error, 1)
	go func() {
		ousted <- c.stay(held, m, l)
		cancel()
	}()
	err = run(work)
	leave()
	return errors.Join(<-ousted, err)
}

func (c *Catalog) join(ctx context.Context, m Member) (*lease, error) {
	last, err := c.lastStore(ctx)
	if err != nil {
		return nil, err
	}
	if last != "" && last != m.Store {
		time.Sleep(rejoinGrace)
	}
	l, err := backoff.Retry(ctx, func() (*lease, error) {
		if err := c.moveStore(ctx, m.Store); err != nil {
			return nil, err
		}
		return c.takeMembership(ctx, m)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(leasePoll)), backoff.WithMaxElapsedTime(joinPatience))
	if errors.Is(err, ErrLeased) {
		return nil, errOtherDaemon
	}
	return l, err
}

func (c *Catalog) lastStore(ctx context.Context) (store string, err error) {
	err = c.db.QueryRow(ctx, `SELECT store FROM identity`).Scan(&store)
	return store, err
}

// moveStore records another store, which it may only while no daemon is at work.
func (c *Catalog) moveStore(ctx context.Context, store string) error {
	last, err := c.lastStore(ctx)
	if err != nil || last == store {
		return err
	}
	return c.withLease(ctx, daemonLease, func(ctx context.Context) error {
		return c.exec(ctx, `UPDATE identity SET store = $1`, store)
	})
}

func (c *Catalog) takeMembership(ctx context.Context, m Member) (*lease, error) {
	mode := exclusive
	if m.Shared {
		mode = shared
	}
	l, err := c.takeLease(ctx, daemonLease, mode)
	// The store is read after the lease is taken, since nobody can move it while the lease is held.
	last, readErr := c.lastStore(ctx)
	if readErr == nil && last == m.Store {
		return l, err
	}
	if l != nil {
		l.release(ctx)
	}
	if readErr != nil {
		return nil, readErr
	}
	return nil, errOtherDaemon
}

// stay holds a daemon's lease until ctx ends, or says why it no longer can.
func (c *Catalog) stay(ctx context.Context, m Member, l *lease) error {
	for l != nil {
		_ = l.watch(ctx) // a lost lease is taken again, whatever the cause
		l.release(ctx)
		var err error
		if l, err = c.rejoin(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

// rejoin waits for the database, however long it is down. It returns no lease once ctx ends.
func (c *Catalog) rejoin(ctx context.Context, m Member) (*lease, error) {
	for answering := time.Now(); ctx.Err() == nil; time.Sleep(leasePoll) {
		l, err := c.takeMembership(ctx, m)
		switch {
		case err == nil:
			return l, nil
		case errors.Is(err, errOtherDaemon):
			return nil, err
		case !errors.Is(err, ErrLeased):
			answering = time.Now()
		case time.Since(answering) > rejoinPatience:
			return nil, errOtherDaemon
		}
	}
	return nil, nil
}
