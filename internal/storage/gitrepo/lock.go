package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// A lockFile is how git replaces one of its files: it excludes other writers,
// and then takes the file's place. go-git takes no such locks.
type lockFile struct {
	*os.File
	target    string
	committed bool
}

func lock(target string) (*lockFile, error) {
	if err := durable.MkdirAll(filepath.Dir(target)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(target+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, fault.Busy.Errorf("%s.lock exists, so git is at work there; wait, or remove the file if it is not", target)
	}
	return &lockFile{File: file, target: target}, err
}

// set makes the locked reference name a commit.
func (l *lockFile) set(commit plumbing.Hash) error {
	if _, err := fmt.Fprintln(l, commit); err != nil {
		return err
	}
	return l.commit()
}

func (l *lockFile) commit() error {
	if err := errors.Join(l.Sync(), l.Close()); err != nil {
		return err
	}
	err := os.Rename(l.Name(), l.target)
	l.committed = err == nil
	return err
}

func (l *lockFile) release() {
	if !l.committed {
		_ = l.Close()
		_ = os.Remove(l.Name())
	}
}
