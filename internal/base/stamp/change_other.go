//go:build !linux && !darwin

package stamp

import "io/fs"

func changeOf(fs.FileInfo) (nanoseconds int64, inode uint64) { return 0, 0 }
