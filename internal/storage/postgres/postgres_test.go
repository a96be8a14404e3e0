//go:build unix

package postgres

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
)

// query waits for a server that is starting again.
func query(t *testing.T, s *Server, sql string) string {
	t.Helper()
	value, err := backoff.Retry(t.Context(), func() (value string, err error) {
		conn, err := pgx.Connect(t.Context(), s.URL("postgres"))
		if err != nil {
			return "", err
		}
		defer conn.Close(t.Context())
		if err = conn.QueryRow(t.Context(), sql).Scan(&value); errors.Is(err, pgx.ErrNoRows) {
			err = nil
		}
		return value, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestServer(t *testing.T) {
	// Longer than a socket's path may be, and closed to the server's account.
	parent := filepath.Join(t.TempDir(), strings.Repeat("año ", 40))
	if err := os.Mkdir(parent, 0o700); err != nil {
		t.Fatal(err)
	}
	start := func() *Server {
		s, err := Start(t.Context(), filepath.Join(parent, "postgres"), slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(s.Stop)
		return s
	}
	s := start()
	if addresses := query(t, s, `SHOW listen_addresses`); addresses != "" {
		t.Errorf("it listens on %q", addresses)
	}
	query(t, s, `CREATE TABLE kept AS SELECT 'yes' AS answer`)

	pid, _ := s.postmaster()
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	if answer := query(t, s, `SELECT answer FROM kept`); answer != "yes" {
		t.Errorf("after kill -9: %q", answer)
	}

	// After a reboot, the process id that the server left behind may be anyone's.
	s.Stop()
	if err := os.WriteFile(s.path("data/postmaster.pid"), []byte("1\n\nready\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if answer := query(t, start(), `SELECT answer FROM kept`); answer != "yes" {
		t.Errorf("after a restart: %q", answer)
	}
}

func TestAShutdownThatHangsIsCutShort(t *testing.T) {
	// hung returns a server whose checkpointer, which a clean shutdown waits for, does nothing.
	hung := func(t *testing.T) *Server {
		s, err := Start(t.Context(), t.TempDir()+"/postgres", slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		pid, _ := strconv.Atoi(query(t, s, `SELECT pid::text FROM pg_stat_activity WHERE backend_type = 'checkpointer'`))
		checkpointer, err := os.FindProcess(pid)
		if err := errors.Join(err, checkpointer.Signal(syscall.SIGSTOP)); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = checkpointer.Kill() })
		return s
	}
	t.Run("by its daemon", func(t *testing.T) {
		t.Parallel()
		s, stopped := hung(t), make(chan struct{})
		go func() { s.Stop(); close(stopped) }()
		select {
		case <-stopped:
		case <-time.After(4 * stopGrace):
			t.Error("Stop does not return")
		}
	})
	t.Run("by the next daemon", func(t *testing.T) {
		t.Parallel()
		left := hung(t)
		defer left.Stop()
		handle, err := os.Open(left.dir)
		if err != nil {
			t.Fatal(err)
		}
		defer handle.Close()
		_ = left.handle.Close() // as its daemon's death would
		if err := (&Server{dir: left.dir, handle: handle}).takeOver(t.Context()); err != nil {
			t.Error(err)
		}
	})
}
