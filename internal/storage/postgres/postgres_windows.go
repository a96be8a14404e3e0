package postgres

import (
	"context"
	"log/slog"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// A Server cannot be had on Windows.
type Server struct{}

// Start says what to do instead.
func Start(context.Context, string, *slog.Logger) (*Server, error) {
	return nil, fault.Invalid.Errorf("a private PostgreSQL needs Linux or macOS; set ACERVO_DATABASE_URL to use a server")
}

// URL is never reached.
func (*Server) URL(string) string { return "" }

// Stop is never reached.
func (*Server) Stop() {}
