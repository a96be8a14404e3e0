package huggingface

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/internal/storage/origin"
	"github.com/ingeotec/acervo/sync"
)

func branchOf(name string) string { return "releases/" + name }

func commitRelease(ctx context.Context, repo *hub.Repo, name string, files []sync.File) error {
	tagged, err := treeOrNothing(ctx, repo, name)
	if err != nil {
		return err
	}
	changes, err := send(ctx, repo, files)
	if err != nil {
		return err
	}
	summary := "Repair " + name
	if tagged.Commit == "" {
		summary = "Release " + name
	}
	if err := retag(ctx, repo, name, edit{summary: summary, put: changes, keep: tagged}); err != nil {
		return err
	}
	for _, f := range files {
		if f.Repair {
			if err := mend(ctx, repo, name, f); err != nil {
				return fmt.Errorf("%s: %w", f.Path, err)
			}
		}
	}
	return nil
}

// commitIndex moves main to the latest release, in the commit that writes the index.
func commitIndex(ctx context.Context, repo *hub.Repo, files []sync.File) error {
	e := edit{summary: "Update the index"}
	var err error
	if e.put, err = send(ctx, repo, files); err != nil {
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
		old, err := treeOrNothing(ctx, repo, before)
		if err != nil {
			return err
		}
		e.summary, e.drop = "Show "+cmp.Or(latest, "no release"), slices.Collect(maps.Values(old.Files))
	}
	return amend(ctx, repo, hub.Main, e)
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

// An edit says what a branch is to hold. Files that it does not name stay.
type edit struct {
	summary string
	put     []hub.Change
	keep    hub.Tree    // files to have as they are there, unless they are put
	drop    []hub.Entry // files to be without, unless they are put, kept or have been changed by hand
}

// retag edits a release's branch, and makes its tag follow.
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

// amend makes an edit in one commit, or in none if the branch is right already.
func amend(ctx context.Context, repo *hub.Repo, branch string, e edit) error {
	for range 5 {
		tree, err := repo.Tree(ctx, branch)
		if err != nil {
			return err
		}
		changes, err := e.changes(ctx, repo, tree)
		if err != nil || len(changes) == 0 {
			return err
		}
		// A conflict is someone else's commit, or this one with its answer lost.
		_, err = repo.Commit(ctx, branch, hub.CommitHead{Summary: e.summary, Parent: tree.Commit}, changes)
		if !errors.Is(err, fault.Conflict) {
			return err
		}
	}
	return fault.Unavailable.Errorf("something else keeps committing to %s in %s", branch, repo.ID)
}

func (e edit) changes(ctx context.Context, repo *hub.Repo, tree hub.Tree) (changes []hub.Change, err error) {
	settled := map[string]bool{hub.AttributesFile: true}
	for _, change := range e.put {
		if settled[change.Path] = true; tree.Files[change.Path].OID != change.Entry().OID {
			changes = append(changes, change)
		}
	}
	for path, entry := range e.keep.Files {
		if !settled[path] && tree.Files[path].OID != entry.OID {
			change, err := copyOf(ctx, repo, e.keep.Commit, entry)
			if err != nil {
				return nil, err
			}
			changes = append(changes, change)
		}
		settled[path] = true
	}
	for _, entry := range e.drop {
		if !settled[entry.Path] && tree.Files[entry.Path].OID == entry.OID {
			changes = append(changes, hub.Delete(entry.Path))
		}
	}
	return changes, nil
}

// copyOf returns the change that gives a branch one of a commit's files.
func copyOf(ctx context.Context, repo *hub.Repo, commit string, entry hub.Entry) (hub.Change, error) {
	if entry.LFS != nil {
		return hub.PutLFS(entry.Path, entry.LFS.Ref()), nil
	}
	content, err := origin.ReadAll(repo.Open(ctx, commit, entry.Path, 0, -1))
	change := hub.PutInline(entry.Path, content)
	if err == nil && change.Entry().OID != entry.OID {
		err = fault.Unavailable.Errorf("%s was damaged on its way from the Hub", entry.Path)
	}
	return change, err
}
