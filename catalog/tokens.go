package catalog

import (
	"context"
	"crypto/rand"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
)

const tokenColumns = `id, name, scope, created_at, expires_at, revoked_at, suspended_at, ''`

// AddToken makes a token with the name, scope and expiry of t. Only its hash is
// kept: with 130 random bits, it needs no slow hash.
func (c *Catalog) AddToken(ctx context.Context, t api.Token) (api.Token, error) {
	t.Secret, t.Revoked, t.Suspended = "acv_"+rand.Text(), nil, nil
	err := c.db.QueryRow(ctx, `INSERT INTO tokens (name, scope, expires_at, hash) VALUES ($1, $2, $3, $4) RETURNING id, created_at`,
		t.Name, t.Scope, t.Expires, digest.Of([]byte(t.Secret))).Scan(&t.ID, &t.Created)
	return t, err
}

// Token finds a token by its secret, active or not, or returns a fault.Unauthorized.
func (c *Catalog) Token(ctx context.Context, secret string) (api.Token, error) {
	rows, _ := c.db.Query(ctx, `SELECT `+tokenColumns+` FROM tokens WHERE hash = $1`, digest.Of([]byte(secret)))
	t, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[api.Token])
	return t, orAbsent(err, fault.Unauthorized.Errorf("this daemon does not know the token; check ACERVO_TOKEN and ACERVO_URL"))
}

// Tokens lists every token, oldest first.
func (c *Catalog) Tokens(ctx context.Context) ([]api.Token, error) {
	return list(ctx, c, pgx.RowToStructByPos[api.Token], `SELECT `+tokenColumns+` FROM tokens ORDER BY id`)
}

// RevokeTokens revokes the tokens that have this id or name, and returns them.
func (c *Catalog) RevokeTokens(ctx context.Context, idOrName string) ([]api.Token, error) {
	return list(ctx, c, pgx.RowToStructByPos[api.Token], `
		UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id::text = $1 OR name = $1 RETURNING `+tokenColumns, idOrName)
}
