package durable

import (
	"errors"
	"os"
	"runtime"
)

// SyncDir flushes a folder's entries, so that a rename in it survives a power cut.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot flush a folder, and journals renames itself
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
