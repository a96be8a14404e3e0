package registry

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// authorize lets a request through if its token has the scope. Where none is
// needed, a token is not looked at: Hub clients send theirs to any endpoint.
func (d *daemon) authorize(c *gin.Context, scope api.Scope) error {
	if scope == api.Anyone {
		return nil
	}
	scheme, secret, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return fault.Unauthorized.Errorf("this needs a token with the scope %s; set ACERVO_TOKEN to one from `acervo token create`, "+
			"or to the admin.token in the daemon's data folder", scope)
	}
	token, err := d.catalog.Token(c.Request.Context(), secret)
	if token.Suspended != nil && secret == d.data.Token() {
		token.Suspended = nil // by another daemon, which knows only its own owner
	}
	switch {
	case err != nil:
		return err
	case token.State() == "suspended":
		return fault.Unauthorized.Errorf("the token %s is suspended: the daemon was restored from a backup, and cannot know whether it was revoked since; "+
			"ask for a new one", token.Name)
	case token.State() != "active":
		return fault.Unauthorized.Errorf("the token %s is %s; ask for a new one", token.Name, token.State())
	case !token.Scope.Allows(scope):
		return fault.Forbidden.Errorf("the token %s has the scope %s, and this needs %s", token.Name, token.Scope, scope)
	}
	c.Request = c.Request.WithContext(catalog.As(c.Request.Context(), label(token)))
	return nil
}

func label(t api.Token) string { return fmt.Sprintf("%s (token %d)", t.Name, t.ID) }

// ensureOwnerToken writes admin.token, unless it holds a token that the catalog
// knows. One that was revoked stays revoked until its file is deleted.
func (d *daemon) ensureOwnerToken(ctx context.Context) error {
	if _, err := d.catalog.Token(ctx, d.data.Token()); !errors.Is(err, fault.Unauthorized) {
		return err
	}
	token, err := d.newToken(ctx, api.Token{Name: "owner", Scope: api.Admin})
	if err != nil {
		return err
	}
	return durable.WriteFile(d.data.TokenPath(), []byte(token.Secret+"\n"), 0o600)
}

func (d *daemon) newToken(ctx context.Context, wanted api.Token) (token api.Token, err error) {
	err = d.catalog.Change(ctx, func(tx *catalog.Catalog) error {
		if token, err = tx.AddToken(ctx, wanted); err != nil {
			return err
		}
		return tx.Audit(ctx, "create token", label(token), string(token.Scope))
	})
	return token, err
}

func (d *daemon) addToken(c *gin.Context) error {
	wanted, err := decode[api.Token](c)
	if err != nil {
		return err
	}
	if err := collection.ValidateName("token", wanted.Name); err != nil {
		return err
	}
	if strings.Trim(wanted.Name, "0123456789") == "" {
		return fault.Invalid.Errorf("a token's name needs a letter, or it would be taken for an id")
	}
	if wanted.Scope != api.Publish && wanted.Scope != api.Admin {
		return fault.Invalid.Errorf("a token's scope is %s or %s", api.Publish, api.Admin)
	}
	token, err := d.newToken(c.Request.Context(), *wanted)
	c.Header("Cache-Control", "no-store")
	return reply(c, token, err)
}

func (d *daemon) listTokens(c *gin.Context) error {
	tokens, err := d.catalog.Tokens(c.Request.Context())
	return reply(c, tokens, err)
}

func (d *daemon) revokeToken(c *gin.Context) error {
	ctx := c.Request.Context()
	return done(c, d.catalog.Change(ctx, func(tx *catalog.Catalog) error {
		tokens, err := tx.RevokeTokens(ctx, c.Param("token"))
		if err != nil {
			return err
		}
		if len(tokens) == 0 {
			return fault.NotFound.Errorf("no token has that id or name; `acervo token list` shows them")
		}
		for _, token := range tokens {
			if err := tx.Audit(ctx, "revoke token", label(token), ""); err != nil {
				return err
			}
		}
		return d.publisher.AfterRevocation(ctx, tx)
	}))
}
