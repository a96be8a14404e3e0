//go:build unix

package durable

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// takeOver starts a temporary file of this very name, in place of one that a
// killed process left. A writer holds its file locked, so with another at work
// (or no locks to tell by) it returns nil.
func takeOver(name string, perm fs.FileMode) *File {
	if left, err := os.OpenFile(name, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0); err == nil {
		if held, _ := lock(left); held {
			_ = os.Remove(name)
		}
		_ = left.Close()
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return nil
	}
	if held, possible := lock(file); !held {
		if !possible {
			_ = os.Remove(name)
		}
		_ = file.Close()
		return nil
	}
	return newFile(file, 0)
}

// lock reports whether the file is now locked and still has its name, and
// whether its file system has locks.
func lock(file *os.File) (held, possible bool) {
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return false, err == unix.EWOULDBLOCK
	}
	opened, _ := file.Stat()
	named, _ := os.Lstat(file.Name())
	return os.SameFile(opened, named), true
}

// closeAround renames or removes a file while it is still locked, and closes it.
func closeAround(file *os.File, unname func() error) error {
	defer file.Close()
	return unname()
}
