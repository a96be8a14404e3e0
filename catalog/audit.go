package catalog

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/client/api"
)

type actorKey struct{}

// As returns a context whose changes the audit log puts down to actor.
func As(ctx context.Context, actor string) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// Audit logs a change. Call it inside the Change that makes it.
func (c *Catalog) Audit(ctx context.Context, action, subject, detail string) error {
	actor, ok := ctx.Value(actorKey{}).(string)
	if !ok {
		actor = "the daemon"
	}
	return c.exec(ctx, `INSERT INTO audit (actor, action, subject, detail) VALUES ($1, $2, $3, $4)`, actor, action, subject, detail)
}

// Events lists the audit log's last events, newest first.
func (c *Catalog) Events(ctx context.Context, limit int) ([]api.Event, error) {
	return list(ctx, c, pgx.RowToStructByPos[api.Event], `SELECT * FROM audit ORDER BY id DESC LIMIT $1`, limit)
}
