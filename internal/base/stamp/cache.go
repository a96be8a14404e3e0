package stamp

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/base/digest"
)

// A Cache keeps one value for each file, for as long as the file is unchanged.
// It is only a saving, so it has no errors: an entry that cannot be written or
// read is a miss. A nil Cache holds nothing.
type Cache[T any] struct{ dir string }

type entry[T any] struct {
	Stamp Stamp
	Key   string
	Value T
}

// NewCache returns the cache of that name in the user's cache folder.
func NewCache[T any](name string) *Cache[T] {
	home, err := os.UserCacheDir()
	if err != nil {
		return nil
	}
	return &Cache[T]{filepath.Join(home, "acervo", name)}
}

// Get returns what Put stored for the named file, if stamp and key are the same.
func (c *Cache[T]) Get(name string, stamp Stamp, key string) (value T, ok bool) {
	if c == nil {
		return value, false
	}
	var e entry[T]
	data, err := os.ReadFile(c.path(name))
	if err != nil || json.Unmarshal(data, &e) != nil || !e.Stamp.equal(stamp) || e.Key != key {
		return value, false
	}
	return e.Value, true
}

// Put stores a value that was worked out after the stamp was taken.
func (c *Cache[T]) Put(name string, stamp Stamp, key string, value T) {
	if c == nil || !stamp.settled() || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	if data, err := json.Marshal(entry[T]{stamp, key, value}); err == nil {
		_ = os.WriteFile(c.path(name), data, 0o600)
	}
}

func (c *Cache[T]) path(name string) string {
	absolute, _ := filepath.Abs(name)
	return filepath.Join(c.dir, digest.Of([]byte(absolute)).String())
}
