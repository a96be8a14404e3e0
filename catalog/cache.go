package catalog

import (
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// A cache keeps downloads and pages off the database. A release never changes;
// an index is known by its signature, and a definition by its text.
type cache struct {
	releases    *lru.Cache[releaseKey, *Release]
	definitions *lru.Cache[definitionKey, *collection.Collection]
	indexes     sync.Map // of *checkedIndex, by collection
	damage      atomic.Pointer[checkedDamage]
	lastChange  atomic.Int64 // by this daemon, in Unix nanoseconds
}

// recently is how long busy routes go by what they last read.
const recently = 250 * time.Millisecond

type releaseKey struct{ collection, name string }

// A definitionKey has no text if its collection is built in.
type definitionKey struct {
	name, text string
	private    bool
}

type checkedIndex struct {
	*signing.Index
	checked time.Time
}

func newCache() *cache {
	// These fail only for a size below 1.
	releases, _ := lru.New[releaseKey, *Release](32)
	definitions, _ := lru.New[definitionKey, *collection.Collection](32)
	return &cache{releases: releases, definitions: definitions}
}

func (c *cache) changed() { c.lastChange.Store(time.Now().UnixNano()) }

// index returns what is known of a collection's index, and whether that was
// checked within maxAge and since this daemon's last change.
func (c *cache) index(collection string, maxAge time.Duration) (_ *signing.Index, fresh bool) {
	value, ok := c.indexes.Load(collection)
	if !ok {
		return nil, false
	}
	known := value.(*checkedIndex)
	return known.Index, c.fresh(known.checked, maxAge)
}

func (c *cache) fresh(checked time.Time, maxAge time.Duration) bool {
	return time.Since(checked) < maxAge && checked.UnixNano() > c.lastChange.Load()
}

// IsRecent reports whether a busy route may still rely on what it saw at some time:
// that was within a quarter of a second, and this daemon has changed nothing since.
func (c *Catalog) IsRecent(seen time.Time) bool { return c.cache.fresh(seen, recently) }

// LastChange is for the keys of other caches. It differs after each change that this daemon makes.
func (c *Catalog) LastChange() int64 { return c.cache.lastChange.Load() }
