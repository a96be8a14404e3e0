package testbed

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ingeotec/acervo/internal/base/local"
	"github.com/ingeotec/acervo/internal/storage/postgres"
)

// A Daemon is `acervo serve` in a process of its own, on a free loopback port.
type Daemon struct {
	Data     string   // its folder; its log is that name with .log
	Settings string   // YAML, if any
	Env      []string // added to its environment
	Binary   string   // if empty, the one that Binary builds

	URL, Token string // once started

	process *os.Process
	exited  chan struct{}
}

// NewDaemon starts a daemon that ends with the test.
func NewDaemon(t testing.TB, settings string, env ...string) *Daemon {
	t.Helper()
	d := &Daemon{Data: t.TempDir() + "/data", Settings: settings, Env: env}
	if err := d.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		d.Stop()
		if t.Failed() {
			t.Log(d.Log())
		}
	})
	return d
}

// Start returns once the daemon is ready. Started again, it takes the same port.
func (d *Daemon) Start() (err error) {
	if d.Binary == "" {
		if d.Binary, err = Binary(); err != nil {
			return err
		}
	}
	if err := os.WriteFile(d.Data+".yaml", []byte(d.Settings), 0o600); err != nil {
		return err
	}
	log, err := os.OpenFile(d.Data+".log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	address := "127.0.0.1:0"
	if d.URL != "" {
		address = strings.TrimPrefix(d.URL, "http://")
	}
	cmd := exec.Command(d.Binary, "serve", "--listen", address, "--config", d.Data+".yaml")
	cmd.Env = slices.Concat(os.Environ(), Offline, []string{"ACERVO_DATA=" + d.Data, "ACERVO_DATABASE_URL="}, d.Env)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	d.process, d.exited = cmd.Process, exited
	go func() { _ = cmd.Wait(); close(exited) }()
	return d.await()
}

func (d *Daemon) await() error {
	for deadline := time.After(2 * time.Minute); ; {
		select {
		case <-d.exited:
			return fmt.Errorf("the daemon did not start:\n%s", d.Log())
		case <-deadline:
			d.Kill()
			return errors.New("the daemon did not become ready")
		case <-time.After(10 * time.Millisecond):
		}
		folder := local.Folder(d.Data)
		if url := folder.URL(); url != "" {
			if response, err := http.Get(url + "/readyz"); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
				// A restart changes neither as a rule, and other goroutines may be reading them.
				if token := folder.Token(); d.URL != url || d.Token != token {
					d.URL, d.Token = url, token
				}
				return nil
			}
		}
	}
}

// Stop shuts the daemon down in good order.
func (d *Daemon) Stop() { d.signal(os.Interrupt) }

// Kill ends the daemon as kill -9 does.
func (d *Daemon) Kill() { d.signal(os.Kill) }

// Quit ends the daemon at once, and returns the stacks of its goroutines.
func (d *Daemon) Quit() string {
	before := len(d.Log())
	d.signal(syscall.SIGQUIT)
	return d.Log()[before:]
}

func (d *Daemon) signal(signal os.Signal) {
	_ = d.process.Signal(signal)
	<-d.exited
}

// PID returns the id of the daemon's process.
func (d *Daemon) PID() int { return d.process.Pid }

// Log returns all that the daemon has logged.
func (d *Daemon) Log() string {
	log, _ := os.ReadFile(d.Data + ".log")
	return string(log)
}

// ClientEnv is the environment in which a command reaches the daemon as its owner.
func (d *Daemon) ClientEnv() []string {
	return []string{"ACERVO_URL=" + d.URL, "ACERVO_TOKEN=" + d.Token}
}

// Database returns the URL of an empty database, on a server that ends with the test.
func Database(t testing.TB) string {
	t.Helper()
	server, err := postgres.Start(t.Context(), t.TempDir()+"/postgres", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server.URL("postgres")
}
