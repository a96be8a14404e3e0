package durable

import (
	"io/fs"
	"os"
)

// takeOver returns nil: a file must be closed to be renamed, so no lock could cover that.
func takeOver(string, fs.FileMode) *File { return nil }

func closeAround(file *os.File, unname func() error) error {
	_ = file.Close()
	return unname()
}
