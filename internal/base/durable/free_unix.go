//go:build unix

package durable

import "golang.org/x/sys/unix"

// Free returns how many bytes can still be written under dir.
func Free(dir string) (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return int64(stat.Bavail * uint64(stat.Bsize)), err
}
