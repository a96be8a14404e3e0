package durable

import (
	"os"

	"golang.org/x/sys/unix"
)

// flushesWhole reports whether a folder is on a file system that is known to
// honour flushWhole. FUSE, for one, does not.
func flushesWhole(folder *os.File) bool {
	var info unix.Statfs_t
	if unix.Fstatfs(int(folder.Fd()), &info) != nil {
		return false
	}
	switch uint32(info.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, unix.TMPFS_MAGIC:
		return true
	default:
		return false
	}
}

// flushWhole flushes every file and folder of the file system that holds a folder.
func flushWhole(folder *os.File) error {
	return os.NewSyscallError("syncfs", unix.Syncfs(int(folder.Fd())))
}
