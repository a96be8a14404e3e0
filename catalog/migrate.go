package catalog

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/migrations"
)

// migrate applies acervo's migrations and River's, one daemon at a time.
func (c *Catalog) migrate(ctx context.Context) error {
	for {
		if err := c.withLease(ctx, "migration", c.applyMigrations); !errors.Is(err, ErrLeased) {
			return err
		}
		time.Sleep(leasePoll)
	}
}

func (c *Catalog) applyMigrations(ctx context.Context) error {
	db := stdlib.OpenDBFromPool(c.pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fault.Invalid.Errorf("the database has schema version %d, newer than this acervo knows (%d); upgrade acervo", current, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(c.pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}
