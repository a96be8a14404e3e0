package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// CreateFile is WriteFile, but leaves a file of that name as it is. Of two that
// race one wins, where the file system has hard links.
func CreateFile(name string, data []byte, perm fs.FileMode) error {
	if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := create(name, perm)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := f.Write(data); err != nil {
		return err
	}
	if err := f.flush(); err != nil {
		return err
	}
	err = os.Link(f.file.Name(), name)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return f.Commit(name)
	}
	return SyncDir(filepath.Dir(name))
}
