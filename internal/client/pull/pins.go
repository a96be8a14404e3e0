package pull

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/signing"
)

// A pin is what the user has learned of a collection at one origin.
type pin struct {
	Origin     string   `json:"origin"`
	Collection string   `json:"collection"`
	Keys       []string `json:"keys"`     // oldest first
	Sequence   int64    `json:"sequence"` // of the newest index seen
	Mirrors    []string `json:"mirrors,omitempty"`
	// Index is the newest seen. Early pins lack it.
	Index *release.Index `json:"index,omitempty"`
	// Data is set if the origin is the user's own daemon.
	Data local.Folder `json:"data,omitempty"`

	savedKey string // the key in the pin's file
}

func pinsDir() string { return filepath.Join(local.Home(xdg.ConfigHome), "pins") }

func (p *pin) path() string {
	return filepath.Join(pinsDir(), p.Collection+"@"+digest.Of([]byte(p.Origin)).Short()+".json")
}

// key returns the newest key, or "" before the first use.
func (p *pin) key() string {
	if len(p.Keys) == 0 {
		return ""
	}
	return p.Keys[len(p.Keys)-1]
}

// lapsed reports whether the pin is of a daemon that the user has since thrown
// away, such as a trial's. That says nothing of other sources.
func (p *pin) lapsed() bool {
	if p.Data == "" {
		return false
	}
	_, err := os.Stat(string(p.Data))
	return errors.Is(err, fs.ErrNotExist)
}

// refuseOlder refuses an index from before the one that was seen here, which
// could hide a yank or a new key.
func (p *pin) refuseOlder(x *release.Index) error {
	related := slices.ContainsFunc(x.PublicKeys(), func(key string) bool { return slices.Contains(p.Keys, key) })
	byRetiredKey := x.Key() != p.key() && slices.Contains(p.Keys, x.Key())
	var why string
	switch {
	case related && x.Sequence < p.Sequence:
		why = fmt.Sprintf("its index (number %d) is older than one already seen (number %d)", x.Sequence, p.Sequence)
	case byRetiredKey:
		why = fmt.Sprintf("its index is signed by the retired key %s", x.Key())
	default:
		return nil
	}
	return fault.Mismatch.Errorf("%s, so it is stale or replayed; try again later, or if the maintainers went back on purpose, delete %s", why, p.path())
}

func (p *pin) update(x *release.Index, mirrors []string) {
	p.Keys, p.Sequence, p.Index, p.Mirrors = x.PublicKeys(), x.Sequence, x, mirrors
}

func (p *pin) save() error { return writeJSON(p.path(), p) }

// A pinSet holds a collection's pins at every origin.
type pinSet struct {
	collection string
	all        []*pin
}

func loadPins(collection string) (*pinSet, error) {
	s := &pinSet{collection: collection}
	entries, _ := os.ReadDir(pinsDir()) // absent before the first pull
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, collection+"@") || filepath.Ext(name) != ".json" {
			continue
		}
		p := new(pin)
		if err := readJSON(filepath.Join(pinsDir(), name), p); err != nil {
			return nil, err
		}
		if p.Index != nil && len(p.Index.Keys) == 0 {
			p.Index = nil
		}
		p.savedKey = p.key()
		if p.key() != "" {
			s.all = append(s.all, p)
		}
	}
	return s, nil
}

// at returns an origin's pin, which has no key before the first use.
func (s *pinSet) at(origin string) *pin {
	for _, p := range s.all {
		if p.Origin == origin {
			return p
		}
	}
	return &pin{Origin: origin, Collection: s.collection}
}

// of returns the pin that an origin is held to. For the user's own daemon that
// is the key in its data folder, whatever answered at its address before.
func (s *pinSet) of(origin string) (*pin, error) {
	p := s.at(origin)
	data := local.FolderAt(origin)
	if data == "" || data.Token() == "" {
		return p, nil
	}
	key, err := signing.ReadPublic(data.Path(signing.PublicKeyFile))
	if err != nil {
		return nil, fault.Invalid.Errorf("%s is missing or damaged; restart the daemon, which writes it", data.Path(signing.PublicKeyFile))
	}
	absolute, err := filepath.Abs(string(data))
	*p = pin{Origin: origin, Collection: s.collection, Keys: []string{key}, Mirrors: p.Mirrors, Data: local.Folder(absolute), savedKey: p.savedKey}
	return p, err
}

// preferring returns an origin's pin or, if it has none, all the others.
func (s *pinSet) preferring(origin string) []*pin {
	if p := s.at(origin); p.key() != "" {
		return []*pin{p}
	}
	return s.all
}

// readJSON leaves v as it is if there is no such file.
func readJSON(name string, v any) error {
	data, err := readRegular(name)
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
	pins, err := loadPins(collection)
	return err == nil && len(pins.at(daemonURL).Mirrors) > 0
}
