package catalog

import (
	"context"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// AddSession lets a browser's secret stand for a token until some time. It also forgets the sessions that have ended.
func (c *Catalog) AddSession(ctx context.Context, secret string, tokenID int64, expires time.Time) error {
	return c.exec(ctx, `
		WITH ended AS (DELETE FROM sessions WHERE expires_at < now())
		INSERT INTO sessions (hash, token_id, expires_at) VALUES ($1, $2, $3)`, digest.Of([]byte(secret)), tokenID, expires)
}

// SessionToken finds the token that a session stands for, active or not, or returns a fault.Unauthorized.
func (c *Catalog) SessionToken(ctx context.Context, secret string) (Token, error) {
	t, err := one[Token](ctx, c, `
		SELECT `+tokenColumns+` FROM tokens
		WHERE id = (SELECT token_id FROM sessions s WHERE s.hash = $1 AND s.expires_at > now())`, digest.Of([]byte(secret)))
	return t, orAbsent(err, fault.Unauthorized.Errorf("the session has ended; sign in again"))
}

// RemoveSession ends a session.
func (c *Catalog) RemoveSession(ctx context.Context, secret string) error {
	return c.exec(ctx, `DELETE FROM sessions WHERE hash = $1`, digest.Of([]byte(secret)))
}
