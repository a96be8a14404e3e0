package huggingface

import (
	"context"
	"errors"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/sync"
)

// Claim implements sync.Mirror. The commit names its parent, so of two that race, one is refused.
func (m *Mirror) Claim(ctx context.Context, collection string, mark []byte) error {
	repo := m.repo(collection)
	if err := m.prepare(ctx, repo, collection); err != nil {
		return err
	}
	main, err := repo.Tree(ctx, hub.Main)
	if err != nil {
		return err
	}
	if _, marked := main.Files[sync.MarkFile]; marked {
		return nil
	}
	head := hub.CommitHead{Summary: "Name the catalog that writes here", Parent: main.Commit}
	_, err = repo.Commit(ctx, hub.Main, head, []hub.Change{hub.PutInline(sync.MarkFile, mark)})
	if errors.Is(err, fault.Conflict) {
		return nil
	}
	return err
}

// Collections implements sync.Mirror. A repo's name does not tell whether it is a mirror.
func (m *Mirror) Collections(context.Context) ([]string, error) {
	return nil, errors.ErrUnsupported
}

// Releases implements sync.Mirror.
func (m *Mirror) Releases(ctx context.Context, collection string) ([]string, error) {
	refs, err := m.repo(collection).Refs(ctx)
	if err != nil {
		return nil, unlessMissing(err)
	}
	var names []string
	for _, tag := range refs.Tags {
		names = append(names, tag.Name)
	}
	return names, nil
}
