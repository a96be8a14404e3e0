//go:build unix

package postgres

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/ingeotec/acervo/internal/base/durable"
)

// prepare makes dir private to the account that will run the server. PostgreSQL
// refuses to run as root, so root lends it the system's postgres, or nobody.
func prepare(dir string) (*syscall.Credential, error) {
	if err := errors.Join(durable.MkdirAll(dir), os.Chmod(dir, 0o700)); err != nil || os.Geteuid() != 0 {
		return nil, err
	}
	account := &syscall.Credential{Uid: 65534, Gid: 65534}
	if postgres, err := user.Lookup("postgres"); err == nil {
		uid, _ := strconv.Atoi(postgres.Uid)
		gid, _ := strconv.Atoi(postgres.Gid)
		account.Uid, account.Gid = uint32(uid), uint32(gid)
	}
	info, err := os.Stat(dir)
	if err != nil || info.Sys().(*syscall.Stat_t).Uid == account.Uid {
		return account, err
	}
	// The folder is new, or was restored from a backup.
	return account, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, int(account.Uid), int(account.Gid)))
	})
}
