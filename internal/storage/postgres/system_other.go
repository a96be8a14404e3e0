//go:build unix && !linux

package postgres

import (
	"os"
	"syscall"
)

func reach(handle *os.File) string { return handle.Name() }

func inherited(dir string) string { return dir }

// endWithParent has no means here; the next daemon's takeOver ends the server.
func endWithParent(*syscall.SysProcAttr) {}
