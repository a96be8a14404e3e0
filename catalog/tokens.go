package catalog

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// A Token is a credential, of whose secret only the hash is kept.
type Token struct {
	ID          int64
	Name        string
	Scope       string
	Collections []string   // none: it covers all
	Created     time.Time  `db:"created_at"`
	Expires     *time.Time `db:"expires_at"`
	Revoked     *time.Time `db:"revoked_at"`
	Suspended   *time.Time `db:"suspended_at"`
}

const tokenColumns = `id, name, scope, collections, created_at, expires_at, revoked_at, suspended_at`

// AddToken records a token with the name, scope, collections and expiry of t.
func (c *Catalog) AddToken(ctx context.Context, t Token, secret string) (Token, error) {
	return one[Token](ctx, c, `
		INSERT INTO tokens (name, scope, collections, expires_at, hash) VALUES ($1, $2, coalesce($3::text[], '{}'), $4, $5)
		RETURNING `+tokenColumns, t.Name, t.Scope, t.Collections, t.Expires, digest.Of([]byte(secret)))
}

// Token finds a token by its secret, active or not, or returns a fault.NotFound.
func (c *Catalog) Token(ctx context.Context, secret string) (Token, error) {
	t, err := one[Token](ctx, c, `SELECT `+tokenColumns+` FROM tokens WHERE hash = $1`, digest.Of([]byte(secret)))
	return t, orAbsent(err, fault.NotFound)
}

// Tokens lists every token, oldest first.
func (c *Catalog) Tokens(ctx context.Context) ([]Token, error) {
	return list(ctx, c, pgx.RowToStructByName[Token], `SELECT `+tokenColumns+` FROM tokens ORDER BY id`)
}

// RevokeTokens revokes the tokens that have this id or name, and returns them.
func (c *Catalog) RevokeTokens(ctx context.Context, idOrName string) ([]Token, error) {
	return list(ctx, c, pgx.RowToStructByName[Token], `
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
