package catalog

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/internal/release/collection"
)

// Collection returns the definition under which new releases are made: the one
// that was added, or else the built-in one.
func (c *Catalog) Collection(ctx context.Context, name string) (*collection.Collection, error) {
	key := definitionKey{name: name}
	err := c.db.QueryRow(ctx, `
		SELECT coalesce((SELECT definition::text FROM collections WHERE name = $1), ''),
			EXISTS (SELECT FROM private_collections WHERE name = $1)`, name).Scan(&key.text, &key.private)
	if err != nil {
		return nil, err
	}
	definition, ok := c.cache.definitions.Get(key)
	if ok {
		return definition, nil
	}
	if key.text == "" {
		definition, err = collection.BuiltIn(name)
	} else {
		err = json.Unmarshal([]byte(key.text), &definition)
	}
	if err != nil {
		return nil, err
	}
	definition.Private = key.private
	c.cache.definitions.Add(key, definition)
	return definition, nil
}

// A Definition is a collection as it is defined today.
type Definition struct {
	*collection.Collection
	BuiltIn bool // none of this name was added
}

// Collections lists the added and the built-in collections by name.
func (c *Catalog) Collections(ctx context.Context) (definitions []Definition, err error) {
	added, err := list(ctx, c, pgx.RowTo[string], `SELECT name FROM collections`)
	if err != nil {
		return nil, err
	}
	names := slices.Concat(added, collection.BuiltInNames())
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		definition, err := c.Collection(ctx, name)
		if err != nil {
			return nil, err
		}
		definitions = append(definitions, Definition{Collection: definition, BuiltIn: !slices.Contains(added, name)})
	}
	return definitions, nil
}

// DefinedCollections names the added and the built-in collections.
func (c *Catalog) DefinedCollections(ctx context.Context) ([]string, error) {
	added, err := list(ctx, c, pgx.RowTo[string], `SELECT name FROM collections`)
	return slices.Concat(added, collection.BuiltInNames()), err
}

// PutCollection adds a definition, or replaces the one of that name. It leaves the collection as private or public as it was.
func (c *Catalog) PutCollection(ctx context.Context, definition *collection.Collection) error {
	return c.exec(ctx, `INSERT INTO collections VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET definition = $2`, definition.Name, definition)
}
