package folder

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/storage/origin"
	"github.com/ingeotec/acervo/sync"
)

// PutAll implements sync.Batcher. The files share their flushes.
func (m Mirror) PutAll(ctx context.Context, at sync.Place, files []sync.File) error {
	if err := m.mounted(at); err != nil {
		return err
	}
	var unlinked []durable.Small
	withLinks := map[string]bool{} // folders
	for _, f := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		name := m.name(at, f.Path)
		if err := durable.MkdirAll(filepath.Dir(name)); err != nil {
			return err
		}
		linked, err := m.linkTwin(f, name)
		if err != nil {
			return err
		}
		if linked {
			withLinks[filepath.Dir(name)] = true
			continue
		}
		data, err := origin.ReadAll(f.Open(ctx))
		if err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
		unlinked = append(unlinked, durable.Small{Temporary: unfinished(name), Name: name, Data: data})
	}
	for dir := range withLinks {
		if err := durable.SyncDir(dir); err != nil {
			return err
		}
	}
	return durable.WriteAll(unlinked)
}
