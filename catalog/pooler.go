package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// checkSessions refuses a pooler that shares Postgres's sessions among its clients.
// Behind one, two daemons could hold the same lock, or one could never free its own.
//
// Such a pooler either hands out the session that was used last, and then two
// connections get the same one, or takes them in turn, and then one connection gets several.
func checkSessions(ctx context.Context, config *pgx.ConnConfig) error {
	var conns [2]*pgx.Conn
	for i := range conns {
		conn, err := pgx.ConnectConfig(ctx, config)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		conns[i] = conn
	}
	var sessions [4]int
	for i, conn := range []*pgx.Conn{conns[0], conns[0], conns[1], conns[0]} {
		// A prepared statement would itself be lost with the session.
		err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeSimpleProtocol).Scan(&sessions[i])
		if err != nil {
			return err
		}
	}
	own, other := sessions[0], sessions[2]
	if own == other || sessions[1] != own || sessions[3] != own {
		return fault.Invalid.Errorf("the database is behind a pooler that shares sessions, such as PgBouncer in transaction mode, " +
			"and acervo's locks need sessions of their own; connect to Postgres directly, or set pool_mode=session for this database")
	}
	return nil
}
