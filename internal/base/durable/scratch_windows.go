package durable

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Scratch returns a private temporary file that is gone once it is closed, however the process ends.
func Scratch(dir, prefix string) (*os.File, error) {
	name := filepath.Join(cmp.Or(dir, os.TempDir()), prefix+rand.Text())
	return os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
