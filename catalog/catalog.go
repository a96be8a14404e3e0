// Package catalog keeps acervo's state in Postgres. It is the only package with SQL.
package catalog

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A Catalog is safe for concurrent use, and several daemons may share its
// database. Inside Change, it is one transaction.
type Catalog struct {
	db    database
	pool  *pgxpool.Pool
	queue *river.Client[pgx.Tx]
	cache *cache
	// What a transaction reads may yet be rolled back, so it adds no release or index to the cache.
	uncommitted bool
	// turn is held through a Change. Changes wait for it without a connection,
	// or they would empty the pool and starve the one at work, which may need a second.
	turn      chan struct{}
	committed *[]func() // what is to follow the Change under way
}

// database is a pool, a connection or a transaction.
type database interface {
	Begin(context.Context) (pgx.Tx, error)
	CopyFrom(context.Context, pgx.Identifier, []string, pgx.CopyFromSource) (int64, error)
	Exec(context.Context, string, ...any) (pgconn.CommandTag, error)
	Query(context.Context, string, ...any) (pgx.Rows, error)
	QueryRow(context.Context, string, ...any) pgx.Row
}

// The advisory locks that transactions take. They spell "acervo" and a number.
const (
	changeLock = 0x61636572766f01
	sweepLock  = 0x61636572766f02
)

// Open connects to a database and brings its schema up to date.
func Open(ctx context.Context, url string) (_ *Catalog, err error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx's message may quote the password.
		return nil, fault.Invalid.Errorf("the database setting is not a Postgres URL such as postgres://user@host/acervo")
	}
	config.MaxConns = max(config.MaxConns, 12)
	config.ConnConfig.DialFunc = markLosses(config.ConnConfig.DialFunc)
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		// Times go into signed files, which must not depend on the daemon's zone.
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		return nil
	}
	if err := checkSessions(ctx, config.ConnConfig); err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	c := &Catalog{db: pool, pool: pool, cache: newCache(), turn: make(chan struct{}, 1)}
	if err := c.migrate(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	c.queue, err = river.NewClient(riverpgxv5.New(pool), &river.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		pool.Close()
		return nil, err
	}
	return c, nil
}

// Close waits for the queries under way.
func (c *Catalog) Close() { c.pool.Close() }

// Ping reports whether the database answers.
func (c *Catalog) Ping(ctx context.Context) error { return c.pool.Ping(ctx) }

// Change runs do in a transaction. Changes take turns, on all daemons, so each
// sees the ones before it and no two sign an index with the same number.
func (c *Catalog) Change(ctx context.Context, do func(tx *Catalog) error) error {
	var committed []func()
	err := c.inTurn(ctx, func(tx *Catalog) error {
		tx.committed = &committed
		return do(tx)
	})
	c.cache.changed()
	if err != nil {
		return err
	}
	for _, follow := range committed {
		follow()
	}
	return nil
}

// AfterCommit has Change call follow before it returns, if it succeeds.
func (c *Catalog) AfterCommit(follow func()) { *c.committed = append(*c.committed, follow) }

func (c *Catalog) inTurn(ctx context.Context, do func(tx *Catalog) error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return c.transaction(ctx, func(tx *Catalog) error {
		if err := tx.exec(ctx, `SELECT pg_advisory_xact_lock($1)`, changeLock); err != nil {
			return err
		}
		return do(tx)
	})
}

func (c *Catalog) transaction(ctx context.Context, do func(tx *Catalog) error) error {
	return pgx.BeginFunc(ctx, c.db, func(tx pgx.Tx) error {
		inner := *c
		inner.db, inner.uncommitted = tx, true
		return do(&inner)
	})
}

func (c *Catalog) exec(ctx context.Context, sql string, args ...any) error {
	_, err := c.db.Exec(ctx, sql, args...)
	return err
}

// list scans each row of a query with a function such as pgx.RowToStructByName.
func list[T any](ctx context.Context, c *Catalog, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, _ := c.db.Query(ctx, sql, args...) // CollectRows returns the error
	return pgx.CollectRows(rows, scan)
}

// one scans a query's first row into a struct, by the columns' names, or returns pgx.ErrNoRows.
func one[T any](ctx context.Context, c *Catalog, sql string, args ...any) (T, error) {
	rows, _ := c.db.Query(ctx, sql, args...) // CollectOneRow returns the error
	return pgx.CollectOneRow(rows, pgx.RowToStructByName[T])
}

// orAbsent puts absent in place of a query's "no rows".
func orAbsent(err, absent error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return absent
	}
	return err
}
