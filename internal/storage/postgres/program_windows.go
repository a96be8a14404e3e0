package postgres

import (
	"context"

	"github.com/ingeotec/acervo/internal/base/local"
)

// Run says what to do instead.
func (Program) Run(ctx context.Context, _ local.Folder, _ bool) error {
	_, err := Start(ctx, "", nil)
	return err
}
