package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// Home returns acervo's folder in one of the user's XDG folders. An account
// that may not make it, as a service's or a container's often may not, gets
// one of its own among the temporary files.
func Home(xdgFolder string) string {
	home := filepath.Join(xdgFolder, "acervo")
	if err := os.MkdirAll(home, 0o700); errors.Is(err, fs.ErrPermission) {
		if spare := filepath.Join(os.TempDir(), "acervo-home-"+strconv.Itoa(os.Geteuid())); makePrivate(spare) {
			return spare
		}
	}
	return home
}

// makePrivate makes a folder for the user alone, and reports false if another
// user has put a folder or a link under its name.
func makePrivate(name string) bool {
	_ = os.Mkdir(name, 0o700)
	named, err := os.Lstat(name)
	if err != nil || !named.IsDir() {
		return false
	}
	dir, err := os.Open(name)
	if err != nil {
		return false
	}
	defer dir.Close()
	opened, err := dir.Stat()
	return err == nil && os.SameFile(named, opened) && dir.Chmod(0o700) == nil // which only its owner may do
}
