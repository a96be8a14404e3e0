package corpus

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// A staging is a folder that is filled under a hidden name beside its own, and
// appears whole or not at all.
type staging struct {
	name, hidden string
}

// stage starts a folder that does not exist, or is empty. Defer discard.
func stage(name string, perm fs.FileMode) (*staging, error) {
	entries, err := os.ReadDir(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, fault.Invalid.Errorf("%w; name a new folder", err)
	case len(entries) > 0:
		return nil, fault.Invalid.Errorf("%s is not empty; name a new folder, or remove this one", name)
	default:
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return nil, err
		}
		// What cannot be replaced, such as a mount point, should fail now and not in some hours.
		if err := errors.Join(os.Remove(name), os.Mkdir(name, perm)); err != nil {
			return nil, fault.Invalid.Errorf("%s cannot be replaced by the finished folder; name a new folder inside it", name)
		}
	}
	name = filepath.Clean(name)
	s := &staging{name, filepath.Join(filepath.Dir(name), ".acervo-"+rand.Text()+".tmp")}
	if err := durable.MkdirAll(filepath.Dir(name)); err != nil {
		return nil, err
	}
	return s, os.Mkdir(s.hidden, perm)
}

func (s *staging) path(name string) string { return filepath.Join(s.hidden, filepath.FromSlash(name)) }

func (s *staging) commit() error {
	_ = os.Remove(s.name) // if it is there and empty
	if err := os.Rename(s.hidden, s.name); err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(s.name))
}

func (s *staging) discard() { _ = os.RemoveAll(s.hidden) }
