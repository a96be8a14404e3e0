// Package stamp tells whether a local file has changed without reading it, and
// remembers what was learned from files that have not.
package stamp

import (
	"io/fs"
	"os"
	"time"
)

// A Stamp changes whenever a file is written. Size and modification time can
// be put back by any program; the inode's change time cannot.
type Stamp struct {
	Size, Modified int64
	Changed        int64 // 0 where the system has no such time
	Inode          uint64

	taken time.Time
}

// Of returns a file's stamp.
func Of(info fs.FileInfo) Stamp {
	changed, inode := changeOf(info)
	return Stamp{info.Size(), info.ModTime().UnixNano(), changed, inode, time.Now()}
}

// Holds reports whether the named file still has this stamp.
func (s Stamp) Holds(name string) bool {
	info, err := os.Stat(name)
	return err == nil && s.equal(Of(info))
}

func (s Stamp) equal(other Stamp) bool {
	s.taken = other.taken
	return s == other
}

// settled reports whether any later write is sure to give another stamp. One
// within the same tick of the file system's clock would not.
func (s Stamp) settled() bool {
	tick := 20 * time.Millisecond
	if s.Changed%int64(time.Millisecond) == 0 {
		tick = 2 * time.Second // a file system with a coarse clock
	}
	return s.Changed != 0 && s.taken.Sub(time.Unix(0, s.Changed)) > tick
}
