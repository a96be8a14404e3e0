package durable

import (
	"os"

	"golang.org/x/sys/unix"
)

// setDirect is a hint: a file system that refuses it writes through the cache.
func setDirect(file *os.File, on bool) {
	flags := 0
	if on {
		flags = unix.O_DIRECT
	}
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETFL, flags)
}
