//go:build unix

// Package postgres runs a private PostgreSQL server from the installed
// binaries. It listens on a Unix socket in a folder that only its owner can
// enter, and on no port.
package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
)

const (
	role   = "acervo"
	socket = ".s.PGSQL.5432"
	// stopGrace is how long a clean shutdown may take. PostgreSQL can hang for good in one
	// that is asked for while it recovers from a crash, and loses nothing by being ended.
	stopGrace = 15 * time.Second
)

// A Server is a private PostgreSQL, which is started again if it dies.
type Server struct {
	dir     string
	bin     string
	account *syscall.Credential // nil: this process's own
	// handle is dir, open and locked. Every process of the server inherits it,
	// so the lock is free exactly when none of them is left.
	handle *os.File
	stop   context.CancelFunc
	done   chan struct{}
}

// Start runs the server in dir, making its cluster if need be, and returns once
// it takes connections. The caller must be the only daemon that uses dir.
func Start(ctx context.Context, dir string, log *slog.Logger) (_ *Server, err error) {
	s := &Server{dir: dir, done: make(chan struct{})}
	if s.bin, err = binariesFor(s.path("data")); err != nil {
		return nil, err
	}
	if s.account, err = prepare(dir); err != nil {
		return nil, err
	}
	if s.handle, err = os.Open(dir); err != nil {
		return nil, err
	}
	if err = s.takeOver(ctx); err == nil {
		err = s.initialise(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.handle.Close())
	}

	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop = stop
	exits := make(chan error, 1)
	go s.supervise(running, exits, log)
	if err := s.await(ctx, exits); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// URL returns the connection string of one of the server's databases.
func (s *Server) URL(database string) string {
	query := url.Values{"host": {reach(s.handle)}, "port": {"5432"}, "user": {role}, "sslmode": {"disable"}}
	return "postgres:///" + database + "?" + query.Encode()
}

// Stop shuts the server down, cleanly if that takes no more than stopGrace.
func (s *Server) Stop() {
	s.stop()
	<-s.done
	_ = s.handle.Close()
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

// takeOver waits for the end of a server that a killed daemon left behind.
func (s *Server) takeOver(ctx context.Context) error {
	start, signal := time.Now(), syscall.SIGINT
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if time.Since(start) > stopGrace {
			signal = syscall.SIGQUIT
		}
		err := syscall.Flock(int(s.handle.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if pid, _ := s.postmaster(); err != nil && pid > 0 && s.listening() {
			_ = syscall.Kill(pid, signal)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	if err != nil {
		return fault.Busy.Errorf("an earlier PostgreSQL still uses %s; stop it: %w", s.dir, err)
	}
	if s.listening() {
		return fault.Busy.Errorf("a PostgreSQL that acervo did not start uses %s; stop it", s.dir)
	}
	return nil
}

func (s *Server) listening() bool {
	conn, err := net.Dial("unix", filepath.Join(reach(s.handle), socket))
	return err == nil && conn.Close() == nil
}

// postmaster reads the file in which the server gives its process id and state.
func (s *Server) postmaster() (pid int, ready bool) {
	data, _ := os.ReadFile(s.path("data/postmaster.pid"))
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	pid, _ = strconv.Atoi(string(first))
	return pid, bytes.Contains(rest, []byte("\nready"))
}

// initialise makes the cluster under another name first, so that a kill leaves none.
func (s *Server) initialise(ctx context.Context) error {
	if _, err := os.Stat(s.path("data")); err == nil {
		return nil
	}
	if err := os.RemoveAll(s.path("new")); err != nil {
		return err
	}
	output, err := s.command(ctx, "initdb", "--pgdata", inherited(s.dir)+"/new", "--username", role,
		"--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C", "--data-checksums").CombinedOutput()
	if err != nil {
		return fault.Unavailable.Errorf("initdb in %s: %w: %s", s.dir, err, bytes.TrimSpace(output))
	}
	return errors.Join(os.Rename(s.path("new"), s.path("data")), durable.SyncDir(s.dir))
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, program), args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC", "PATH=/usr/bin:/bin"}
	cmd.ExtraFiles = []*os.File{s.handle}
	// In a group of its own, a Ctrl-C reaches it only through the daemon's shutdown.
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.account, Setpgid: true}
	endWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGINT) }
	cmd.WaitDelay = stopGrace
	return cmd
}

func (s *Server) supervise(ctx context.Context, exits chan<- error, log *slog.Logger) {
	defer close(s.done)
	runtime.LockOSThread() // endWithParent follows the thread, not the process
	for ctx.Err() == nil {
		err := s.run(ctx)
		select {
		case exits <- err:
		default:
		}
		select {
		case <-ctx.Done():
		case <-time.After(500 * time.Millisecond):
			log.Error("the private PostgreSQL stopped; starting it again", "error", err, "log", s.path("server.log"))
		}
	}
}

func (s *Server) run(ctx context.Context) error {
	// The ids in these files may have gone to other processes. PostgreSQL still
	// refuses to start beside a live server, which it knows by its shared memory.
	_ = os.Remove(s.path("data/postmaster.pid"))
	_ = os.Remove(s.path(socket + ".lock"))
	log, err := os.OpenFile(s.path("server.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command(ctx, "postgres", "-D", inherited(s.dir)+"/data", "-k", inherited(s.dir),
		"-c", "listen_addresses=", "-c", "log_checkpoints=off", "-c", "log_error_verbosity=terse", "-c", "jit=off")
	cmd.Stdout, cmd.Stderr = log, log
	return cmd.Run()
}

func (s *Server) await(ctx context.Context, exits <-chan error) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-exits:
			log, _ := os.ReadFile(s.path("server.log"))
			return fmt.Errorf("the private PostgreSQL did not start (%w); %s ends with:\n%s",
				err, s.path("server.log"), bytes.TrimSpace(log[max(0, len(log)-600):]))
		case <-time.After(5 * time.Millisecond):
			if _, ready := s.postmaster(); ready && s.listening() {
				return nil
			}
		}
	}
}
