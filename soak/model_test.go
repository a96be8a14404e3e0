//go:build linux

package soak

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
)

// A model is what the harness knows from its own commands, without asking a daemon.
type model struct {
	lock      sync.Mutex
	releases  []*release
	settings  map[string]*setting // by "alias NAME" or "yank RELEASE"
	damaged   map[string]bool     // the digests of which the harness has harmed a copy in this round
	mirrored  []*release          // whole in every place when the round began
	unpulled  map[string]*release // by the folders that this round has pulled into
	lastIndex int64
}

func newModel() *model {
	return &model{settings: map[string]*setting{}, damaged: map[string]bool{}, unpulled: map[string]*release{}}
}

// A release is one that the harness has tried to publish.
type release struct {
	name  string
	files map[string]content // by path
	// acknowledged says that a publish succeeded, or that a check found the
	// release. Either way it must be there ever after.
	acknowledged bool
	abandoned    bool              // a check found it absent, and it was not tried again
	own          map[string]string // the digests of the files that acervo added, as first seen
}

type content struct {
	data []byte
	sum  string
}

func newContent(random *rand.Rand, size int) content {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], random.Uint64())
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(key).Read(data)
	for i := range data[:size/2] { // so that it is worth packing
		data[i] &= 0x0f
	}
	return content{data, sumOf(data)}
}

func sumOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// A setting is an alias's release, or a yank's reason; "" is none. A command
// that failed may have taken effect all the same, even after a later one.
type setting struct {
	acknowledged string
	doubtful     []string
}

func (s *setting) allows(value string) bool {
	return value == s.acknowledged || slices.Contains(s.doubtful, value)
}

func (m *model) set(key, value string, acknowledged bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.settings[key] == nil {
		m.settings[key] = new(setting)
	}
	if s := m.settings[key]; acknowledged {
		s.acknowledged = value
	} else {
		s.doubtful = append(s.doubtful, value)
	}
}

func (m *model) acknowledge(r *release) {
	m.lock.Lock()
	defer m.lock.Unlock()
	r.acknowledged = true
}

func (m *model) where(keep func(*release) bool) []*release {
	m.lock.Lock()
	defer m.lock.Unlock()
	return slices.DeleteFunc(slices.Clone(m.releases), func(r *release) bool { return !keep(r) })
}

func (m *model) acknowledged() []*release {
	return m.where(func(r *release) bool { return r.acknowledged })
}

func (m *model) named(name string) *release {
	if found := m.where(func(r *release) bool { return r.name == name }); len(found) > 0 {
		return found[0]
	}
	return nil
}

// harm reports whether some bytes are still unharmed, and notes that they no longer are.
func (m *model) harm(sum string) bool {
	m.lock.Lock()
	defer m.lock.Unlock()
	was := m.damaged[sum]
	m.damaged[sum] = true
	return !was
}

func (m *model) harmed(sum string) bool {
	m.lock.Lock()
	defer m.lock.Unlock()
	return m.damaged[sum]
}
