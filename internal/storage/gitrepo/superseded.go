package gitrepo

import (
	"context"
	"os"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/ingeotec/acervo/internal/base/fault"
)

// superseded is a checkout's unpushed commits, when they hold nothing that an
// edit does not write again. Once the edit is pushed they could only conflict
// with it. They are not pushed themselves, as they may hold what was never meant
// to leave the machine.
type superseded struct {
	count int
	base  plumbing.Hash // the last commit that the remote has
}

// supersededBy finds the unpushed commits, if the edit gives the same files on
// top of each as it does without them. Whatever is in doubt stays.
func (r *remote) supersededBy(ctx context.Context, edit Edit) superseded {
	if r.checkout == nil || !r.isCheckedOut() {
		return superseded{}
	}
	base := plumbing.NewHash(r.git.ask(ctx, "merge-base", r.head.String(), r.tracking().String()))
	if base.IsZero() || base == r.head {
		return superseded{}
	}
	editAt := func(commit plumbing.Hash) (*proposal, error) {
		files, err := objects{r.checkout.store}.at(commit)
		if err != nil {
			return nil, err
		}
		return files.propose(edit, author(r.config))
	}
	without, err := editAt(base)
	if err != nil {
		return superseded{}
	}
	found := superseded{base: base}
	for commit := r.head; commit != base; found.count++ {
		with, err := editAt(commit)
		if err != nil || with.tree != without.tree || len(with.base.commit.ParentHashes) != 1 {
			return superseded{}
		}
		commit = with.base.commit.ParentHashes[0]
	}
	return found
}

// isCheckedOut reports whether the checkout is on the remote's branch, and where it was at the start.
func (r *remote) isCheckedOut() bool {
	head, err := r.checkout.head()
	return err == nil && head.Name() == r.branch && head.Hash() == r.head
}

// drop moves the checkout back to before the commits. git does it, so that
// uncommitted work is kept and the commits stay in the reflog.
func (r *remote) drop(ctx context.Context, commits superseded) error {
	if !r.isCheckedOut() {
		return fault.Busy.Errorf("%s is at another commit", r.checkout.top)
	}
	_, err := r.git.run(ctx, "", "-c", "core.hooksPath="+os.DevNull, "switch", "--quiet", "--force-create", r.branch.Short(), commits.base.String())
	return err
}
