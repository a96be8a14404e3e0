package huggingface

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/hub"
	"github.com/ingeotec/acervo/internal/storage/origin"
)

// An edit says what a branch is to hold. Files that it does not name stay.
type edit struct {
	summary string
	put     []hub.Change // made last, in their order
	keep    hub.Tree     // files to have as they are there, unless they are put
	drop    []hub.Entry  // files to be without, unless they are put, kept or have been changed by hand
	marker  *hub.Change  // a file that is there only between the first commit and the last
}

// amend makes an edit in as few commits as the Hub advises, or in none if the
// branch is right already. After a failure, it goes on from what the branch holds.
func amend(ctx context.Context, repo *hub.Repo, branch string, e edit) error {
	for range 5 {
		tree, err := repo.Tree(ctx, branch)
		if err != nil {
			return err
		}
		changes, err := e.changes(ctx, repo, tree)
		if err != nil {
			return err
		}
		// A conflict is someone else's commit, or one of these with its answer lost.
		err = commit(ctx, repo, branch, hub.CommitHead{Summary: e.summary, Parent: tree.Commit}, changes)
		if !errors.Is(err, fault.Conflict) {
			return err
		}
	}
	return fault.Unavailable.Errorf("something else keeps committing to %s in %s", branch, repo.ID)
}

// commit makes changes in their order. Its first commit is the short one, so
// that the last changes, such as an index and its signature, are made together.
func commit(ctx context.Context, repo *hub.Repo, branch string, head hub.CommitHead, changes []hub.Change) (err error) {
	summary := head.Summary
	total := (len(changes) + hub.LargestCommit - 1) / hub.LargestCommit
	for i := 1; i <= total; i++ {
		if total > 1 {
			head.Summary = fmt.Sprintf("%s (%d of %d)", summary, i, total)
		}
		size := len(changes) - (total-i)*hub.LargestCommit
		if head.Parent, err = repo.Commit(ctx, branch, head, changes[:size]); err != nil {
			return err
		}
		changes = changes[size:]
	}
	return nil
}

// changes lists what makes a tree follow the edit. Deletions come first, to make room in full folders.
func (e edit) changes(ctx context.Context, repo *hub.Repo, tree hub.Tree) ([]hub.Change, error) {
	var deletions, copies, puts []hub.Change
	settled := map[string]bool{hub.AttributesFile: true}
	for _, change := range e.put {
		settled[change.Path] = true
		if tree.Files[change.Path].OID != change.Entry().OID {
			puts = append(puts, change)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(e.keep.Files)) {
		if entry := e.keep.Files[path]; !settled[path] && tree.Files[path].OID != entry.OID {
			change, err := copyOf(ctx, repo, e.keep.Commit, entry)
			if err != nil {
				return nil, err
			}
			copies = append(copies, change)
		}
		settled[path] = true
	}
	for _, entry := range e.drop {
		if !settled[entry.Path] && tree.Files[entry.Path].OID == entry.OID {
			settled[entry.Path] = true
			deletions = append(deletions, hub.Delete(entry.Path))
		}
	}
	return e.marked(tree, slices.Concat(deletions, copies, puts)), nil
}

// marked adds the changes that put the marker in place and take it away.
func (e edit) marked(tree hub.Tree, changes []hub.Change) []hub.Change {
	if e.marker == nil {
		return changes
	}
	held, present := tree.Files[e.marker.Path]
	if len(changes) >= hub.LargestCommit && held.OID != e.marker.Entry().OID {
		changes = slices.Insert(changes, 0, *e.marker)
		present = true
	}
	if present {
		changes = append(changes, hub.Delete(e.marker.Path))
	}
	return changes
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
