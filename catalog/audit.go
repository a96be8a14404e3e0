package catalog

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

type actorKey struct{}

// As returns a context whose changes the audit log puts down to actor.
func As(ctx context.Context, actor string) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

func actorOf(ctx context.Context) string {
	if actor, ok := ctx.Value(actorKey{}).(string); ok {
		return actor
	}
	return "the daemon"
}

// Audit logs a change. Call it inside the Change that makes it.
func (c *Catalog) Audit(ctx context.Context, action, subject, detail string) error {
	return c.exec(ctx, `INSERT INTO audit (actor, action, subject, detail) VALUES ($1, $2, $3, $4)`, actorOf(ctx), action, subject, detail)
}

// An Event is a line of the audit log. It is for people: nothing is decided by its words.
type Event struct {
	ID      int64
	Time    time.Time `db:"at"`
	Actor   string
	Action  string
	Subject string
	Detail  string
}

// Events lists the audit log's last events, newest first.
func (c *Catalog) Events(ctx context.Context, limit int) ([]Event, error) {
	return list(ctx, c, pgx.RowToStructByName[Event], `SELECT id, at, actor, action, subject, detail FROM audit ORDER BY id DESC LIMIT $1`, limit)
}
