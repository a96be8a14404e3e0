package catalog

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Unreachable reports whether an error means that the database is down, for now.
func Unreachable(err error) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The classes of a broken connection, and of a server that is stopping or starting.
		return strings.HasPrefix(pgErr.Code, "08") || strings.HasPrefix(pgErr.Code, "57")
	}
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	_, lost := errors.AsType[lostError](err)
	return refused || lost || errors.Is(err, pgconn.ErrConnClosed) || pgconn.SafeToRetry(err)
}

// Full reports whether an error means that the database's disk is full.
func Full(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == "53100"
}

// A lostError came from a connection to the database. When the server dies in
// mid-query, pgx passes on a bare "unexpected EOF", as any file might.
type lostError struct{ error }

func (e lostError) Error() string { return "the connection to the database broke: " + e.error.Error() }

// markLosses makes dial's connections fail with a lostError.
func markLosses(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return markedConn{conn}, nil
	}
}

type markedConn struct{ net.Conn }

func (c markedConn) Read(p []byte) (int, error)  { return mark(c.Conn.Read(p)) }
func (c markedConn) Write(p []byte) (int, error) { return mark(c.Conn.Write(p)) }

// mark leaves a deadline as it is, since that is how pgx cancels a query.
func mark(n int, err error) (int, error) {
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		err = lostError{err}
	}
	return n, err
}
