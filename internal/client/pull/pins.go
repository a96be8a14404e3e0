package pull

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/adrg/xdg"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/internal/release"
)

// A pin is what the user has learned of a collection at one origin.
type pin struct {
	Origin     string   `json:"origin"`
	Collection string   `json:"collection"`
	Keys       []string `json:"keys"`     // oldest first
	Sequence   int64    `json:"sequence"` // of the newest index seen
	Mirrors    []string `json:"mirrors,omitempty"`
}

func pinsDir() string { return filepath.Join(local.Home(xdg.ConfigHome), "pins") }

func (p *pin) path() string {
	return filepath.Join(pinsDir(), p.Collection+"@"+digest.Of([]byte(p.Origin)).Short()+".json")
}

// loadPin returns a pin with no keys before the first use.
func loadPin(origin, collection string) (*pin, error) {
	p := &pin{Origin: origin, Collection: collection}
	return p, readJSON(p.path(), p)
}

// pinnedKeys lists the keys that are pinned for a collection at any origin.
func pinnedKeys(collection string) (keys []string, err error) {
	names, _ := fs.Glob(os.DirFS(pinsDir()), "*.json")
	for _, name := range names {
		var p pin
		if err := readJSON(filepath.Join(pinsDir(), name), &p); err != nil {
			return nil, err
		}
		if p.Collection == collection {
			keys = append(keys, p.Keys...)
		}
	}
	return keys, nil
}

func (p *pin) key() string {
	if len(p.Keys) == 0 {
		return ""
	}
	return p.Keys[len(p.Keys)-1]
}

// admits refuses an index from before one that was seen, which could hide a
// yank or a new key.
func (p *pin) admits(x *release.Index) error {
	if x.Sequence < p.Sequence && slices.ContainsFunc(x.PublicKeys(), func(key string) bool { return slices.Contains(p.Keys, key) }) {
		return fault.Mismatch.Errorf("its index (number %d) is older than one already seen (number %d), so it is stale or replayed; "+
			"try again later, or if the maintainers went back on purpose, delete %s", x.Sequence, p.Sequence, p.path())
	}
	return nil
}

func (p *pin) save() error { return writeJSON(p.path(), p) }

// readJSON leaves v as it is if there is no such file.
func readJSON(name string, v any) error {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && json.Unmarshal(data, v) != nil {
		return fault.Invalid.Errorf("%s is damaged; delete it, and pull again", name)
	}
	return err
}

func writeJSON(name string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return durable.WriteFile(name, append(data, '\n'), 0o644)
}

// KnowsMirrors reports whether an earlier pull from a daemon learned of mirrors
// that can stand in for it.
func KnowsMirrors(daemonURL, collection string) bool {
	pinned, err := loadPin(daemonURL, collection)
	return err == nil && len(pinned.Mirrors) > 0
}
