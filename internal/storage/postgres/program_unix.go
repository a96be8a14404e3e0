//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/base/local"
)

// Run runs the program on a data folder's private server, which it starts for
// that long unless the daemon has. If fresh, there must be no server yet, and
// the new one is kept only if the program succeeds.
func (p Program) Run(ctx context.Context, data local.Folder, fresh bool) (err error) {
	dir, stopped := data.Path("postgres"), data.URL() == ""
	if stopped {
		// Under root, starting the server would take its files away from their account.
		if info, err := os.Stat(string(data)); err == nil && os.Geteuid() == 0 && info.Sys().(*syscall.Stat_t).Uid != 0 {
			return fault.Invalid.Errorf("%s belongs to another account; run this as that account, with sudo -u", data)
		}
		unlock, err := data.Lock(ctx)
		if err != nil {
			return err
		}
		defer unlock()
	} else if fresh {
		return fault.Busy.Errorf("a daemon is using %s; stop it first", data)
	}

	switch _, err := os.Stat(filepath.Join(dir, "data")); {
	case err == nil && fresh:
		return fault.Invalid.Errorf("%s exists already; move it away first", dir)
	case errors.Is(err, fs.ErrNotExist) && !fresh:
		return fault.NotFound.Errorf("%s has no private Postgres; name the daemon's folder with --data, or make one with --new", data)
	}
	defer func() {
		if err != nil && fresh {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}()
	if stopped {
		server, err := Start(ctx, dir, slog.New(slog.NewTextHandler(p.Stderr, nil)))
		if err != nil {
			return err
		}
		defer server.Stop()
	}
	return p.connect(ctx, dir)
}

// connect runs the program on the server that is listening in dir.
func (p Program) connect(ctx context.Context, dir string) error {
	bin, err := binariesFor(filepath.Join(dir, "data"))
	if err != nil {
		return err
	}
	handle, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer handle.Close()
	cmd := exec.CommandContext(ctx, filepath.Join(bin, p.Args[0]), p.Args[1:]...)
	// PGSERVICE or PGHOSTADDR would lead the program to another server.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "PG") })
	cmd.Env = append(cmd.Env, "PGHOST="+reach(handle), "PGPORT=5432", "PGUSER="+role, "PGDATABASE=postgres")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Stdin, p.Stdout, p.Stderr
	// A dump holds the signing key, so all that the program writes is for its user alone.
	defer syscall.Umask(syscall.Umask(0o077))
	if err := p.protectDump(); err != nil {
		return fault.Invalid.Errorf("%w; a dump holds the signing key, so write it to a file of your own", err)
	}
	if err := cmd.Run(); errors.Is(err, fs.ErrNotExist) {
		return fault.Invalid.Errorf("%s has no program %q; name one such as pg_dump, pg_restore or psql", bin, p.Args[0])
	} else if err != nil {
		return fmt.Errorf("%s: %w", p.Args[0], err)
	}
	return nil
}

// protectDump closes to others the file that a dump will go to, if it exists
// already: a last run's, or one that the shell has opened.
func (p Program) protectDump() error {
	if !slices.Contains([]string{"pg_dump", "pg_dumpall", "pg_restore"}, p.Args[0]) {
		return nil
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	name := flags.StringP("file", "f", "", "")
	flags.BoolP("help", "h", false, "") // or pflag would stop at it
	_ = flags.Parse(p.Args[1:])         // the program reports its own usage
	if info, err := os.Stat(*name); err == nil && info.Mode().IsRegular() {
		return os.Chmod(*name, 0o600)
	}
	byDefault := *name == "" && p.Args[0] != "pg_restore"
	dumpsToStdout := *name == "-" || byDefault
	if stdout, ok := p.Stdout.(*os.File); ok && dumpsToStdout {
		if info, err := stdout.Stat(); err == nil && info.Mode().IsRegular() {
			// Under sudo the file may be another account's, which chose to take the dump.
			_ = stdout.Chmod(0o600)
		}
	}
	return nil
}
