package huggingface

import (
	"context"
	"errors"
	"fmt"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/sync"
)

const (
	keptPointer = "the file's name, size and SHA-256 in the repo's history, or its bytes in any copy that others made of the repo"
	keptBytes   = "the file's bytes in the repo's history; to be rid of them, delete the repo and run `acervo scrub`"
)

// Erase implements sync.Mirror.
func (m *Mirror) Erase(ctx context.Context, at sync.Place, f sync.File) (remains string, err error) {
	repo := m.repo(at.Collection)
	_, err = m.claimed(ctx, repo, at.Collection)
	if errors.Is(err, fault.Conflict) {
		return "", nil // another collection's repo was sent nothing
	}
	if err != nil {
		return "", unlessMissing(err)
	}
	tagged, err := treeOrNothing(ctx, repo, at.Release)
	if err != nil {
		return "", err
	}
	// The bytes go first, since they are what matters if a later step fails.
	defer m.inventory.forget(repo)
	if err := repo.Erase(ctx, f.Digest); err != nil {
		return "", err
	}
	if held, ok := tagged.Files[f.Path]; ok && held.LFS == nil && held.Size > 0 {
		return keptBytes, m.unlist(ctx, repo, at.Release, tagged, f)
	}
	if err := m.unlist(ctx, repo, at.Release, tagged, f); err != nil {
		return "", fmt.Errorf("its bytes are erased, but its name is still listed: %w", err)
	}
	return keptPointer, nil
}

// unlist takes a file out of a release, whose tag holds tagged, and off main.
func (m *Mirror) unlist(ctx context.Context, repo *hub.Repo, name string, tagged hub.Tree, f sync.File) error {
	e := edit{summary: "Withdraw " + f.Path}
	held, ok := tagged.Files[f.Path]
	if !ok {
		// A release that is still on its way has no tag, but its branch may have the file.
		e.drop = []hub.Entry{hub.LFSEntry(f.Path, f.Ref)}
		return unlessMissing(amend(ctx, repo, branchOf(name), e))
	}
	e.drop = []hub.Entry{held}
	if err := amend(ctx, repo, hub.Main, e); err != nil {
		return err
	}
	delete(tagged.Files, f.Path)
	e.keep = tagged
	configs, err := configsOf(ctx, repo, tagged, nil)
	if err != nil {
		return err
	}
	e.put = configs
	if err := retag(ctx, repo, name, e); err != nil || configs == nil {
		return err
	}
	return m.commitIndex(ctx, repo, nil) // main may show this release, and then needs its configurations
}
