package huggingface

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/internal/storage/origin"
	"github.com/ingeotec/acervo/sync"
)

func branchOf(name string) string { return "releases/" + name }

func (m *Mirror) commitRelease(ctx context.Context, repo *hub.Repo, name string, files []sync.File) error {
	tagged, err := treeOrNothing(ctx, repo, name)
	if err != nil {
		return err
	}
	changes, err := m.send(ctx, repo, files)
	if err != nil {
		return err
	}
	configs, err := configsOf(ctx, repo, tagged, files)
	if err != nil {
		return err
	}
	summary := "Repair " + name
	if tagged.Commit == "" {
		summary = "Release " + name
	}
	if err := retag(ctx, repo, name, edit{summary: summary, put: append(configs, changes...), keep: tagged}); err != nil {
		return err
	}
	for _, f := range files {
		if f.Repair {
			if err := m.mend(ctx, repo, name, f); err != nil {
				return fmt.Errorf("%s: %w", f.Path, err)
			}
		}
	}
	return nil
}

// commitIndex moves main to the latest release. The last commit of the move writes the index.
func (m *Mirror) commitIndex(ctx context.Context, repo *hub.Repo, files []sync.File) error {
	e := edit{summary: "Update the index"}
	var err error
	if e.put, err = m.send(ctx, repo, files); err != nil {
		return err
	}
	before, err := latestIn(origin.ReadAll(repo.Open(ctx, hub.Main, release.IndexFile, 0, -1)))
	if err != nil {
		return err
	}
	latest := before
	if i := slices.IndexFunc(files, func(f sync.File) bool { return f.Path == release.IndexFile }); i >= 0 {
		if latest, err = latestIn(origin.ReadAll(files[i].Open(ctx))); err != nil {
			return err
		}
	}
	if latest != "" {
		if e.keep, err = repo.Tree(ctx, latest); err != nil {
			return err
		}
	}
	if latest != before {
		e.summary = "Show " + cmp.Or(latest, "no release")
	}
	// Main may hold files of the release that it showed, and of any that it was on its way to.
	partial, err := partlyShown(ctx, repo)
	if err != nil {
		return err
	}
	for _, name := range append(partial, before) {
		if name == latest {
			continue
		}
		old, err := treeOrNothing(ctx, repo, name)
		if err != nil {
			return err
		}
		e.drop = slices.AppendSeq(e.drop, maps.Values(old.Files))
	}
	if !slices.Contains(partial, latest) {
		partial = append(partial, latest)
	}
	e.marker = new(hub.PutInline(movingFile, []byte(strings.Join(partial, "\n")+"\n")))
	return amend(ctx, repo, hub.Main, e)
}

// movingFile lies on main during a move that takes several commits. It names the
// releases of which main may hold a part, so that a later move can tell their
// files from those that people added.
const movingFile = ".acervo-moving"

func partlyShown(ctx context.Context, repo *hub.Repo) ([]string, error) {
	names, err := origin.ReadAll(repo.Open(ctx, hub.Main, movingFile, 0, -1))
	if errors.Is(err, fault.NotFound) {
		return nil, nil
	}
	return strings.Fields(string(names)), err
}

// latestIn returns the latest release in an index. One that is absent or damaged names none.
func latestIn(data []byte, err error) (string, error) {
	if err != nil && !errors.Is(err, fault.NotFound) && !errors.Is(err, fault.TooLarge) {
		return "", err
	}
	index, _ := release.ParseIndex(data)
	return index.Aliases[release.Latest], nil
}

// treeOrNothing lists a release, which has no files until it has a tag.
func treeOrNothing(ctx context.Context, repo *hub.Repo, name string) (hub.Tree, error) {
	if name == "" {
		return hub.Tree{}, nil
	}
	tree, err := repo.Tree(ctx, name)
	if hub.HasCode(err, hub.RevisionNotFound) {
		err = nil
	}
	return tree, err
}

// retag edits a release's branch, and then makes its tag follow, so that readers see the whole edit or none of it.
func retag(ctx context.Context, repo *hub.Repo, name string, e edit) error {
	if err := repo.CreateBranch(ctx, branchOf(name)); err != nil {
		return err
	}
	if err := amend(ctx, repo, branchOf(name), e); err != nil {
		return err
	}
	head, err := repo.Info(ctx, branchOf(name))
	if err != nil {
		return err
	}
	return repo.SetTag(ctx, name, head.Commit)
}
