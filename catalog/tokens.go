package catalog

import (
	"context"
	"crypto/rand"
	"time"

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

// RevokedHashes lists the hashes of the revoked tokens.
func (c *Catalog) RevokedHashes(ctx context.Context) ([]digest.Digest, error) {
	return list(ctx, c, pgx.RowTo[digest.Digest], `SELECT hash FROM tokens WHERE revoked_at IS NOT NULL ORDER BY id`)
}

// RevokeHashes revokes the tokens with these hashes, and names those that were not revoked yet.
func (c *Catalog) RevokeHashes(ctx context.Context, hashes []digest.Digest) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `
		UPDATE tokens SET revoked_at = now() WHERE hash = ANY($1::bytea[]) AND revoked_at IS NULL RETURNING name`, hashes)
}

// SuspendTokens suspends the tokens that were made before some time, but for the one with this secret, and names them.
func (c *Catalog) SuspendTokens(ctx context.Context, before time.Time, spared string) ([]string, error) {
	return list(ctx, c, pgx.RowTo[string], `
		UPDATE tokens SET suspended_at = now()
		WHERE created_at < $1 AND hash <> $2 AND suspended_at IS NULL AND revoked_at IS NULL RETURNING name`,
		before, digest.Of([]byte(spared)))
}
