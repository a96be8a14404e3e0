// Package local is how a daemon and the commands of its owner find each other
// on one machine: through the data folder.
package local

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/gofrs/flock"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
)

// DefaultAddress is where a daemon listens, and commands look, unless told otherwise.
const DefaultAddress = "127.0.0.1:8080"

// A Folder is a daemon's data folder.
type Folder string

// DefaultFolder is ACERVO_DATA, or else the user's data folder.
func DefaultFolder() Folder {
	dir := filepath.Join(xdg.DataHome, "acervo")
	if os.Geteuid() == 0 {
		dir = "/var/lib/acervo"
	}
	return Folder(cmp.Or(os.Getenv("ACERVO_DATA"), dir))
}

// Path locates something in the folder.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// TokenPath locates the owner's token.
func (f Folder) TokenPath() string { return f.Path("admin.token") }

// Token returns the owner's token, or "" to anyone else.
func (f Folder) Token() string { return readLine(f.TokenPath()) }

// Lock makes the folder if need be, and takes it for one daemon.
func (f Folder) Lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, fault.Invalid.Errorf("%w; choose another data folder with --data", err)
	}
	// A command that looks for the daemon holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(f.Path("daemon.lock"))
	_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.Busy.Errorf("another daemon is using %s; stop it, or give this one a folder of its own with --data", f)
	}
	if err != nil {
		return nil, err
	}
	_ = os.Remove(f.Path("daemon.url")) // of a daemon that was killed
	return func() { _ = lock.Unlock() }, nil
}

// Announce tells commands where the folder's daemon listens, and returns its URL.
func (f Folder) Announce(address *net.TCPAddr) (string, error) {
	reachable := *address
	if reachable.IP.IsUnspecified() {
		reachable.IP = net.IPv4(127, 0, 0, 1)
	}
	base := "http://" + reachable.String()
	if f != DefaultFolder() {
		// If this fails, commands need ACERVO_DATA.
		_ = durable.WriteFile(signpost(base), []byte(f+"\n"), 0o600)
	}
	return base, durable.WriteFile(f.Path("daemon.url"), []byte(base+"\n"), 0o644)
}

// URL returns where the folder's daemon listens, or "" if none is running.
func (f Folder) URL() string {
	base := readLine(f.Path("daemon.url"))
	lock := flock.New(f.Path("daemon.lock"), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); free || err != nil {
		return ""
	}
	return base
}

// FolderAt returns the data folder of the daemon that is running at a URL on
// this machine, or "" if the user knows of none.
func FolderAt(base string) Folder {
	base = strings.Replace(base, "://localhost:", "://127.0.0.1:", 1)
	for _, f := range []Folder{DefaultFolder(), Folder(readLine(signpost(base)))} {
		if f != "" && f.URL() == base {
			return f
		}
	}
	return ""
}

// TokenFor returns the owner's token of the daemon at a URL, or "" if that is
// not a daemon of theirs. So the token goes to no other server.
func TokenFor(base string) string {
	if f := FolderAt(base); f != "" {
		return f.Token()
	}
	return ""
}

// signpost locates the file that names the data folder of the daemon at a URL.
func signpost(base string) string {
	return filepath.Join(Home(xdg.StateHome), "daemons", url.QueryEscape(base))
}

func readLine(name string) string {
	data, _ := os.ReadFile(name)
	return strings.TrimSpace(string(data))
}
