package client

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/render"
)

// Collections lists the daemon's collections.
func (c *Client) Collections(ctx context.Context) ([]api.CollectionEntry, error) {
	return call[[]api.CollectionEntry](ctx, c, http.MethodGet, route("collections"), nil)
}

// Collection returns the definition under which the daemon makes new releases.
func (c *Client) Collection(ctx context.Context, name string) (*collection.Collection, error) {
	return call[*collection.Collection](ctx, c, http.MethodGet, route("collections", name), nil)
}

// AddCollection registers a definition, or replaces the one of that name.
func (c *Client) AddCollection(ctx context.Context, definition *collection.Collection) error {
	return c.send(ctx, http.MethodPut, route("collections", definition.Name), definition)
}

// RemoveCollection removes a collection that has no release.
func (c *Client) RemoveCollection(ctx context.Context, name string) error {
	return c.send(ctx, http.MethodDelete, route("collections", name), nil)
}

// Releases lists a collection's releases, oldest first.
func (c *Client) Releases(ctx context.Context, collection string) ([]api.ReleaseEntry, error) {
	return call[[]api.ReleaseEntry](ctx, c, http.MethodGet, route("collections", collection, "releases"), nil)
}

// Entry finds a release by its name or an alias, without fetching its manifest.
func (c *Client) Entry(ctx context.Context, collection, name string) (api.ReleaseEntry, error) {
	return call[api.ReleaseEntry](ctx, c, http.MethodGet, route("collections", collection, "releases", name)+"?manifest=false", nil)
}

// About returns one of the files that describe a release, such as citation.bib.
func (c *Client) About(ctx context.Context, collection, name, file string) (string, error) {
	response, err := c.request(ctx, http.MethodGet, render.ReleasePage("", collection, name)+"/about/"+file, nil)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	return string(text), err
}

// Alias points an alias at a release.
func (c *Client) Alias(ctx context.Context, collection, alias string, target api.Target) error {
	return c.send(ctx, http.MethodPut, route("collections", collection, "aliases", alias), target)
}

// Unalias removes an alias.
func (c *Client) Unalias(ctx context.Context, collection, alias string) error {
	return c.send(ctx, http.MethodDelete, route("collections", collection, "aliases", alias), nil)
}

// Yank advises against a release.
func (c *Client) Yank(ctx context.Context, collection, name, reason string) error {
	return c.send(ctx, http.MethodPut, route("collections", collection, "releases", name, "yank"), api.Reason{Reason: reason})
}

// Unyank takes a yank back.
func (c *Client) Unyank(ctx context.Context, collection, name string) error {
	return c.send(ctx, http.MethodDelete, route("collections", collection, "releases", name, "yank"), nil)
}

// Holders lists, for each digest, every file of every release that has those bytes.
func (c *Client) Holders(ctx context.Context, digests []digest.Digest) (map[digest.Digest][]api.Holder, error) {
	return call[map[digest.Digest][]api.Holder](ctx, c, http.MethodPost, route("holders"), api.Blobs{Digests: digests})
}

// Withdraw takes the bytes of some files out of every release, for good and in one change.
func (c *Client) Withdraw(ctx context.Context, digests []digest.Digest, reason string) error {
	return c.send(ctx, http.MethodPost, route("withdrawals"), api.Withdrawal{Blobs: api.Blobs{Digests: digests}, Reason: reason})
}

// Sweep removes the blobs of drafts that have lain untouched for idle.
func (c *Client) Sweep(ctx context.Context, idle time.Duration) (api.Swept, error) {
	return call[api.Swept](ctx, c, http.MethodPost, route("gc"), api.Sweep{IdleSeconds: int64(idle.Seconds())})
}

// Keys lists the daemon's public keys, oldest first.
func (c *Client) Keys(ctx context.Context) ([]release.Key, error) {
	return call[[]release.Key](ctx, c, http.MethodGet, route("keys"), nil)
}

// UseKey replaces the signing key by this secret key, or by a fresh one if it is empty.
func (c *Client) UseKey(ctx context.Context, secret string) ([]release.Key, error) {
	return call[[]release.Key](ctx, c, http.MethodPost, route("keys"), api.NewKey{Secret: secret})
}

// Tokens lists the tokens, without their secrets.
func (c *Client) Tokens(ctx context.Context) ([]api.Token, error) {
	return call[[]api.Token](ctx, c, http.MethodGet, route("tokens"), nil)
}

// AddToken makes a token with the name, scope and expiry of wanted.
func (c *Client) AddToken(ctx context.Context, wanted api.Token) (api.Token, error) {
	return call[api.Token](ctx, c, http.MethodPost, route("tokens"), wanted)
}

// RevokeToken revokes the tokens that have this id or name.
func (c *Client) RevokeToken(ctx context.Context, idOrName string) error {
	return c.send(ctx, http.MethodDelete, route("tokens", idOrName), nil)
}

// Events lists the last events of the audit log, newest first.
func (c *Client) Events(ctx context.Context, limit int) ([]api.Event, error) {
	return call[[]api.Event](ctx, c, http.MethodGet, route("audit")+"?limit="+strconv.Itoa(limit), nil)
}
