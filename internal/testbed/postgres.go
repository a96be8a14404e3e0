package testbed

import (
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/ingeotec/acervo/internal/storage/postgres"
)

// A Postgres is a server that keeps its address when it is stopped and started again.
type Postgres struct {
	URL string

	t      testing.TB
	dir    string
	server *postgres.Server
}

// NewPostgres starts a server in home/postgres, which ends with the test.
func NewPostgres(t testing.TB, home string) *Postgres {
	t.Helper()
	p := &Postgres{t: t, dir: filepath.Join(home, "postgres")}
	p.Start()
	t.Cleanup(p.Stop)
	p.URL = p.server.URL("postgres")
	if runtime.GOOS != "linux" {
		return p
	}

	// The server names its folder by a handle that ends with it. This one lasts.
	handle, err := os.Open(home)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = handle.Close() })
	address, err := url.Parse(p.URL)
	if err != nil {
		t.Fatal(err)
	}
	query := address.Query()
	query.Set("host", fmt.Sprintf("/proc/%d/fd/%d/postgres", os.Getpid(), handle.Fd()))
	address.RawQuery = query.Encode()
	p.URL = address.String()
	return p
}

// Start starts a server that was stopped.
func (p *Postgres) Start() {
	p.t.Helper()
	server, err := postgres.Start(p.t.Context(), p.dir, slog.New(slog.DiscardHandler))
	if err != nil {
		p.t.Fatal(err)
	}
	p.server = server
}

// Stop shuts the server down in good order, if it is running.
func (p *Postgres) Stop() {
	if p.server != nil {
		p.server.Stop()
		p.server = nil
	}
}
