package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/collection"
)

const (
	tokenPrefix = "acv_"
	// SessionLife is how long a browser stays signed in.
	SessionLife = 7 * 24 * time.Hour
)

var errUnknownToken = fault.Unauthorized.Errorf("this daemon does not know the token; check ACERVO_TOKEN and ACERVO_URL")

// newSecret has 130 random bits, so the catalog needs no slow hash for it.
func newSecret() string { return tokenPrefix + rand.Text() }

func label(t api.Token) string { return fmt.Sprintf("%s (token %d)", t.Name, t.ID) }

func fromRow(t catalog.Token) api.Token {
	return api.Token{
		ID: t.ID, Name: t.Name, Scope: api.Scope(t.Scope), Collections: t.Collections,
		Created: t.Created, Expires: t.Expires, Revoked: t.Revoked, Suspended: t.Suspended,
	}
}

// OwnToken returns a token with which the daemon's own processes read. It ends with the daemon.
func (g *Gatekeeper) OwnToken() string { return g.ownSecret }

// activeToken finds a token by its secret, or returns a fault.Unauthorized that says why it does not work.
func (g *Gatekeeper) activeToken(ctx context.Context, secret string) (api.Token, error) {
	if !strings.HasPrefix(secret, tokenPrefix) {
		return api.Token{}, errUnknownToken
	}
	if subtle.ConstantTimeCompare([]byte(secret), []byte(g.ownSecret)) == 1 {
		return api.Token{ID: -1, Name: "the daemon", Scope: api.Read}, nil
	}
	row, err := g.Token(ctx, secret)
	if errors.Is(err, fault.NotFound) {
		return api.Token{}, errUnknownToken
	}
	if err != nil {
		return api.Token{}, err
	}
	if row.Suspended != nil && secret == g.data.Token() {
		row.Suspended = nil // by another daemon, which knows only its own owner
	}
	return ifActive(fromRow(row))
}

func (g *Gatekeeper) sessionToken(ctx context.Context, secret string) (api.Token, error) {
	row, err := g.SessionToken(ctx, secret)
	if err != nil {
		return api.Token{}, err
	}
	return ifActive(fromRow(row))
}

func ifActive(token api.Token) (api.Token, error) {
	switch state := token.State(); state {
	case "active":
		return token, nil
	case "suspended":
		return api.Token{}, fault.Unauthorized.Errorf("the token %s is suspended: the daemon was restored from a backup, "+
			"and cannot know whether it was revoked since; ask for a new one", token.Name)
	default:
		return api.Token{}, fault.Unauthorized.Errorf("the token %s is %s; ask for a new one", token.Name, state)
	}
}

// SignIn returns the secret of a new session. A browser keeps that in place
// of the token, since it sends its cookies to every port of a host.
func (g *Gatekeeper) SignIn(ctx context.Context, tokenSecret string) (session string, _ error) {
	token, err := g.activeToken(ctx, tokenSecret)
	if err != nil {
		return "", err
	}
	session = rand.Text()
	return session, g.AddSession(ctx, session, token.ID, time.Now().Add(SessionLife))
}

// SignOut ends the caller's session, if it has one.
func (g *Gatekeeper) SignOut(ctx context.Context) error {
	if who := callerOf(ctx); who != nil {
		return g.RemoveSession(ctx, who.session)
	}
	return nil
}

// CreateToken makes a token with the name, scope, collections and expiry of wanted.
func (g *Gatekeeper) CreateToken(ctx context.Context, wanted api.Token) (token api.Token, _ error) {
	if err := g.validate(ctx, wanted); err != nil {
		return token, err
	}
	collections := slices.Compact(slices.Sorted(slices.Values(wanted.Collections)))
	detail := string(wanted.Scope)
	if len(collections) > 0 {
		detail += " in " + strings.Join(collections, ", ")
	}
	secret := newSecret()
	err := g.Change(ctx, func(tx *catalog.Catalog) error {
		row, err := tx.AddToken(ctx, catalog.Token{Name: wanted.Name, Scope: string(wanted.Scope), Collections: collections, Expires: wanted.Expires}, secret)
		if err != nil {
			return err
		}
		token = fromRow(row)
		token.Secret = secret
		return tx.Audit(ctx, "create token", label(token), detail)
	})
	return token, err
}

func (g *Gatekeeper) validate(ctx context.Context, wanted api.Token) error {
	if err := collection.ValidateName("token", wanted.Name); err != nil {
		return err
	}
	if strings.Trim(wanted.Name, "0123456789") == "" {
		return fault.Invalid.Errorf("a token's name needs a letter, or it would be taken for an id")
	}
	if !slices.Contains(api.Scopes, wanted.Scope) {
		return fault.Invalid.Errorf("a token's scope is read, propose, publish or admin")
	}
	for _, name := range wanted.Collections {
		if err := collection.ValidateName("collection", name); err != nil {
			return err
		}
		if _, err := g.Collection(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// ListTokens lists every token, oldest first.
func (g *Gatekeeper) ListTokens(ctx context.Context) ([]api.Token, error) {
	rows, err := g.Tokens(ctx)
	tokens := make([]api.Token, len(rows))
	for i, row := range rows {
		tokens[i] = fromRow(row)
	}
	return tokens, err
}

// Revoke revokes the tokens that have an id or a name, and calls record within the same change.
func (g *Gatekeeper) Revoke(ctx context.Context, idOrName string, record func(context.Context, *catalog.Catalog) error) error {
	return g.Change(ctx, func(tx *catalog.Catalog) error {
		rows, err := tx.RevokeTokens(ctx, idOrName)
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			return fault.NotFound.Errorf("no token has that id or name; `acervo token list` shows them")
		}
		for _, row := range rows {
			if err := tx.Audit(ctx, "revoke token", label(fromRow(row)), ""); err != nil {
				return err
			}
		}
		return record(ctx, tx)
	})
}

// EnsureOwnerToken writes admin.token, unless it holds a token that the catalog
// knows. One that was revoked stays revoked until its file is deleted.
func (g *Gatekeeper) EnsureOwnerToken(ctx context.Context) error {
	if _, err := g.Token(ctx, g.data.Token()); !errors.Is(err, fault.NotFound) {
		return err
	}
	token, err := g.CreateToken(ctx, api.Token{Name: "owner", Scope: api.Admin})
	if err != nil {
		return err
	}
	return durable.WriteFile(g.data.TokenPath(), []byte(token.Secret+"\n"), 0o600)
}
