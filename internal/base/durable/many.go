package durable

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A Small is a file whose bytes are at hand.
type Small struct {
	Temporary, Name string // on one file system, and no other Small's
	Data            []byte
}

// manyFiles is where flushing the whole file system starts to beat flushing each file.
const manyFiles = 16

// flushesAtOnce is for file systems that flush each file, such as a NAS, where most of the cost is waiting.
const flushesAtOnce = 4

// WriteAll puts each file in place as WriteFile would, but lets many share their
// flushes, which for small files are nearly all the cost. If it fails, some may be in place.
func WriteAll(files []Small) error {
	if len(files) == 0 {
		return nil
	}
	staging := filepath.Dir(files[0].Temporary)
	if err := MkdirAll(staging); err != nil {
		return explained(err)
	}
	// A flush reports only the failures that came after its folder was opened.
	folder, err := os.Open(staging)
	if err != nil {
		return err
	}
	defer folder.Close()
	if len(files) >= manyFiles && flushesWhole(folder) {
		return explained(writeTogether(folder, files))
	}
	var group errgroup.Group
	group.SetLimit(flushesAtOnce)
	for _, f := range files {
		group.Go(func() error { return writeAlone(f) })
	}
	return explained(group.Wait())
}

func writeTogether(folder *os.File, files []Small) error {
	dirs := map[string]bool{}
	for _, f := range files {
		if err := os.WriteFile(f.Temporary, f.Data, 0o644); err != nil {
			return err
		}
		dirs[filepath.Dir(f.Name)] = true
	}
	if err := makeAndFlush(folder, dirs); err != nil {
		return err
	}
	for _, f := range files {
		if err := os.Rename(f.Temporary, f.Name); err != nil {
			return err
		}
	}
	return flushWhole(folder)
}

// makeAndFlush makes folders, and flushes them along with all else on the file system.
func makeAndFlush(on *os.File, dirs map[string]bool) error {
	madeAny := false
	making.Lock()
	unlock := sync.OnceFunc(making.Unlock)
	defer unlock()
	for dir := range dirs {
		if _, err := os.Stat(dir); err == nil {
			continue
		}
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		madeAny = true
	}
	if !madeAny {
		unlock()
	}
	return flushWhole(on)
}

func writeAlone(f Small) error {
	file, err := Resume(f.Temporary, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Rewind(0); err != nil {
		return err
	}
	if _, err := file.Write(f.Data); err != nil {
		return err
	}
	return file.Commit(f.Name)
}

// explained gives a full disk its class and its way out.
func explained(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fault.NoSpace.Errorf("the disk is full; make room, and run this again")
	}
	return err
}
