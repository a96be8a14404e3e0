// Package access decides who may see and do what.
//
// Routes have no catalog but a Gatekeeper, and every way to a collection, its
// index or a release asks who is calling. What a caller may not see gives the
// very error that it would if it did not exist. A context without credentials
// is anonymous, so a route that does nothing about access shows only what is public.
package access

import (
	"context"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/internal/client/api"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// A Gatekeeper is the catalog as the caller in a context may see it. It is safe for concurrent use.
type Gatekeeper struct {
	*catalog.Catalog
	data      local.Folder
	ownSecret string
}

// NewGatekeeper guards a catalog. The data folder holds the owner's token.
func NewGatekeeper(c *catalog.Catalog, data local.Folder) *Gatekeeper {
	return &Gatekeeper{Catalog: c, data: data, ownSecret: newSecret()}
}

// Authorize lets a caller through whose token has a scope. A browser's session has none,
// so no other site can make it change anything. Do the work in the context that is returned.
func (g *Gatekeeper) Authorize(ctx context.Context, scope api.Scope) (context.Context, error) {
	who := callerOf(ctx)
	if who == nil || who.bearer == "" {
		return nil, fault.Unauthorized.Errorf("this needs a token with the scope %s; set ACERVO_TOKEN to one from `acervo token create`, "+
			"or to the admin.token in the daemon's data folder", scope)
	}
	token, err := g.tokenOf(ctx, who)
	if err != nil {
		return nil, err
	}
	if !token.Scope.Allows(scope) {
		return nil, fault.Forbidden.Errorf("the token %s has the scope %s, and this needs %s", token.Name, token.Scope, scope)
	}
	return catalog.Within(catalog.As(ctx, label(token)), token.Collections), nil
}

// WholeDaemon stands for a collection's name where a request may touch any.
const WholeDaemon = ""

// RequireCover refuses a caller whose token does not cover a collection, whether or not it exists.
func (g *Gatekeeper) RequireCover(ctx context.Context, collection string) error {
	token, err := g.Reader(ctx)
	switch {
	case err != nil:
		return err
	case token == nil:
		return fault.Unauthorized.Errorf("this needs a token")
	case token.Covers(collection):
		return nil
	}
	covered := strings.Join(token.Collections, ", ")
	if collection == WholeDaemon {
		return fault.Forbidden.Errorf("the token %s is limited to %s, and this concerns every collection", token.Name, covered)
	}
	return fault.Forbidden.Errorf("the token %s is limited to %s; give such a --collection, or use another token", token.Name, covered)
}

// admits reports whether the caller may see what is not public of a collection.
func (g *Gatekeeper) admits(ctx context.Context, collection string) (bool, error) {
	token, err := g.Reader(ctx)
	return token != nil && token.Covers(collection), err
}

// Hidden names the collections of which the caller may see nothing.
func (g *Gatekeeper) Hidden(ctx context.Context) ([]string, error) {
	private, err := g.PrivateCollections(ctx)
	if err != nil {
		return nil, err
	}
	token, err := g.Reader(ctx)
	if token == nil {
		return private, err
	}
	return slices.DeleteFunc(private, token.Covers), nil
}

// Index returns a collection's index. For a caller whose token covers the collection, it also lists the candidates.
func (g *Gatekeeper) Index(ctx context.Context, collection string) (*signing.Index, error) {
	admitted, err := g.admits(ctx, collection)
	if err != nil {
		return nil, err
	}
	if admitted {
		return g.Catalog.IndexWithCandidates(ctx, collection)
	}
	x, err := g.Catalog.Index(ctx, collection)
	if err == nil && x.Private {
		return nil, catalog.NoIndex(collection)
	}
	return x, err
}

// IndexWithCandidates is Index, so that the catalog's is not within a route's reach.
func (g *Gatekeeper) IndexWithCandidates(ctx context.Context, collection string) (*signing.Index, error) {
	return g.Index(ctx, collection)
}

// RecentIndex is Index for busy routes. For a public collection it does not ask who is calling, and lists no candidate.
func (g *Gatekeeper) RecentIndex(ctx context.Context, collection string) (*signing.Index, error) {
	x, err := g.Catalog.RecentIndex(ctx, collection)
	if err == nil && x.Private {
		return g.Index(ctx, collection)
	}
	return x, err
}

// Resolve finds a release by its name or an alias, with the index that lists it.
func (g *Gatekeeper) Resolve(ctx context.Context, collection, name string) (*catalog.Release, *signing.Index, error) {
	x, err := g.Index(ctx, collection)
	if err != nil {
		return nil, nil, err
	}
	r, err := g.ReleaseIn(ctx, x, name)
	return r, x, err
}

// Release is Resolve without the index.
func (g *Gatekeeper) Release(ctx context.Context, collection, name string) (*catalog.Release, error) {
	r, _, err := g.Resolve(ctx, collection, name)
	return r, err
}

// Indexed lists the collections for which Index has something.
func (g *Gatekeeper) Indexed(ctx context.Context) ([]string, error) {
	names, err := g.Catalog.Indexed(ctx)
	if err != nil {
		return nil, err
	}
	hidden, err := g.Hidden(ctx)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(hidden, name) })

	token, err := g.Reader(ctx)
	if token == nil {
		return names, err
	}
	proposing, err := g.Proposing(ctx)
	for _, name := range proposing {
		if token.Covers(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// Collection returns a collection's definition. One that is hidden is as if it had never been added.
func (g *Gatekeeper) Collection(ctx context.Context, name string) (*collection.Collection, error) {
	definition, err := g.Catalog.Collection(ctx, name)
	if err != nil || !definition.Private {
		return definition, err
	}
	admitted, err := g.admits(ctx, name)
	if err != nil {
		return nil, err
	}
	if !admitted {
		return collection.BuiltIn(name)
	}
	return definition, nil
}

// Collections lists the definitions that Collection gives.
func (g *Gatekeeper) Collections(ctx context.Context) (shown []catalog.Definition, _ error) {
	definitions, err := g.Catalog.Collections(ctx)
	if err != nil {
		return nil, err
	}
	token, err := g.Reader(ctx)
	if err != nil {
		return nil, err
	}
	for _, definition := range definitions {
		if !definition.Private || token != nil && token.Covers(definition.Name) {
			shown = append(shown, definition)
		} else if builtIn, err := collection.BuiltIn(definition.Name); err == nil {
			shown = append(shown, catalog.Definition{Collection: builtIn, BuiltIn: true})
		}
	}
	return shown, nil
}
