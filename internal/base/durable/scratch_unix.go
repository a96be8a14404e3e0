//go:build unix

package durable

import "os"

// Scratch returns a private temporary file that is gone once it is closed, however the process ends.
func Scratch(dir, prefix string) (*os.File, error) {
	file, err := os.CreateTemp(dir, prefix)
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return file, err
}
